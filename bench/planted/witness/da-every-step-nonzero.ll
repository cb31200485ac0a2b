; subject: --analysis da
; The stride may be zero, and that is no longer assumed away.

define void @f(ptr %a, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = mul nsw i64 %i, %k
  %p = getelementptr inbounds i8, ptr %a, i64 %at
  store i8 1, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
