; subject: --analysis scev
; The last step wraps, and only its twin is used.

define void @f(ptr %a, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 250, %entry ], [ %next, %loop ]
  %next = add nuw i8 %i, 1
  %twin = add i8 %i, 1
  store i8 %twin, ptr %a
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
