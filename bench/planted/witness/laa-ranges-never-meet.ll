; subject: --analysis laa
; The store reaches the fixed cell that each iteration loads, but is said to end before it.
define void @f(ptr %a) {
entry:
  %cell = getelementptr inbounds i32, ptr %a, i64 2
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %cell
  %w = add i32 %v, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %w, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
