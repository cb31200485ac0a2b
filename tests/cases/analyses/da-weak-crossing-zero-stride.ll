; subject: --analysis da
; unsound-on: 15 16 19 22
; witness: %k = 0
; confirmed: by reading the output
;
; Two subscripts that cross in the first iteration meet in all, if the stride is zero.
define void @f(ptr %a, i64 %k) {
entry:
  %minus = sub nsw i64 0, %k
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %up = phi i64 [ 0, %entry ], [ %up.next, %loop ]
  %down = phi i64 [ 0, %entry ], [ %down.next, %loop ]
  %p = getelementptr i8, ptr %a, i64 %up
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %a, i64 %down
  store i8 2, ptr %q
  %up.next = add nsw i64 %up, %k
  %down.next = add nsw i64 %down, %minus
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
