; subject: --passes loop-load-elim
; The stored value is forwarded to the next iteration without a check that %b does not overwrite it.
define i32 @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  %q = getelementptr inbounds i32, ptr %p, i64 1
  store i32 %w, ptr %q
  %r = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 7, ptr %r
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %w
}
