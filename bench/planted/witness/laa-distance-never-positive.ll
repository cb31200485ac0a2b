; subject: --analysis laa
; %gap = 1: the next iteration loads what this one stores, but the dependence is called forward.
define void @f(ptr %a, i64 %gap) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %q = getelementptr inbounds i32, ptr %p, i64 %gap
  store i32 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
