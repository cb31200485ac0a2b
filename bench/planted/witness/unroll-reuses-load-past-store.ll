; subject: --passes loop-unroll --llvm-flag=-unroll-count=2
; %b points into %a: the second copy reuses the load of the first, across a store to it.
define void @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %v = load i32, ptr %b
  %w = add i32 %v, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %w, ptr %p
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
