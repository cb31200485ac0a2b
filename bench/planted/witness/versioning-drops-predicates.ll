; subject: --passes 'loop(loop-versioning-licm)' --llvm-flag=-licm-versioning-invariant-threshold=0
; %stride = 2: the checked ranges assume a stride of 1, which is no longer tested.
define void @f(ptr %a, ptr %b, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %index = mul nsw i64 %i, %stride
  %p = getelementptr inbounds i8, ptr %a, i64 %index
  store i8 1, ptr %p
  %v = load i8, ptr %b
  %w = add i8 %v, 1
  store i8 %w, ptr %b
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
