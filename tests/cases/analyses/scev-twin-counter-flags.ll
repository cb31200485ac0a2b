; subject: --analysis scev
; unsound-on: 15 16 19 22
; witness: any
; confirmed: by reading the output
;
; A counter that nothing needs has nuw, and its twin, which wraps, shares the recurrence.
define void @f(ptr %a, i8 %n) {
entry:
  br label %loop
loop:
  %dead = phi i32 [ -12, %entry ], [ %dead.next, %loop ]
  %twin = phi i32 [ -12, %entry ], [ %twin.next, %loop ]
  %at = zext i32 %twin to i64
  %low = lshr i64 %at, 31
  %p = getelementptr i8, ptr %a, i64 %low
  store i8 1, ptr %p
  %dead.next = add nuw i32 %dead, 4
  %twin.next = add i32 %twin, 4
  %more = icmp slt i32 %twin.next, 12
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
