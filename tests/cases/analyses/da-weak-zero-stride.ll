; subject: --analysis da
; unsound-on: 15 16 19 22
; witness: %k = 0
; confirmed: by reading the output
;
; Only the first iteration is said to meet the fixed address, but the stride may be zero.
define void @f(ptr %a, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i8 1, ptr %a
  %at = mul nsw i64 %i, %k
  %p = getelementptr inbounds i8, ptr %a, i64 %at
  store i8 2, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
