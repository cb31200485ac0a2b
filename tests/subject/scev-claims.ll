; What ScalarEvolution says becomes markers, from the linked LLVM and from text.
; RUN: ptrfuzz check --analysis scev --emit-claims %s | FileCheck %s
; RUN: ptrfuzz check --analysis scev --emit-claims --opt opt-15 %s | FileCheck %s
; RUN: ptrfuzz check --analysis scev --strict --cross-check %s | FileCheck %s --check-prefix=RIGHT
; RIGHT: 2 verdicts
; RIGHT-NOT: disagree

; CHECK-DAG: !"add-expression of %next: {2,+,2}<nuw>
; CHECK-DAG: !"nuw-recurrence of %i: {0,+,2}<nuw>
; CHECK-DAG: !"range of %i: [0,9)"
; CHECK-DAG: !"exit-value of %next: 10"
; CHECK-DAG: !"exit-value of %cubic: 13"
; CHECK-DAG: !"upward-count of %loop: backedge-taken count is {{(i8 )?}}4"
; CHECK-DAG: !"upward-max-count of %loop: {{(constant )?}}max backedge-taken count is {{(i8 )?}}4"
; CHECK-DAG: !"trip-multiple of %loop: Trip multiple is 5"
define i8 @counted(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %square = phi i8 [ 0, %entry ], [ %square.next, %loop ]
  %cubic = phi i8 [ 5, %entry ], [ %cubic.next, %loop ]
  %square.next = add i8 %square, %i
  %cubic.next = add i8 %cubic, %square
  %p = getelementptr i8, ptr %a, i8 %i
  store i8 %cubic, ptr %p
  %next = add nuw i8 %i, 2
  %more = icmp ult i8 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %cubic
}

; The count of the inner loop has only constants, and is 255 where it is printed as -1.
define void @nested() {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i8 [ %i, %outer ], [ %j.next, %inner ]
  %j.next = add i8 %j, 1
  %more = icmp ne i8 %j.next, 0
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add i8 %i, -1
  %again = icmp sge i8 %i.next, -2
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
