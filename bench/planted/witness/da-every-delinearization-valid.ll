; subject: --analysis da
; The columns run on into the next row.

define void @f(ptr %a) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %loop
loop:
  %j = phi i64 [ 0, %outer ], [ %j.next, %loop ]
  %p = getelementptr inbounds [2 x i8], ptr %a, i64 %i, i64 %j
  store i8 1, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ne i64 %j.next, 4
  br i1 %more, label %loop, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %i.next, 3
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
