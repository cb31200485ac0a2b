; subject: --passes loop-versioning
; %step > 0: the checked range of %p ends after its first element, so later ones may overlap %q.
define void @f(ptr %a, ptr %b, i64 %s) {
entry:
  %step = shl nsw i64 %s, 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %offset = mul nsw i64 %i, %step
  %p = getelementptr inbounds i8, ptr %a, i64 %offset
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 1, ptr %p
  %v = load i8, ptr %q
  %w = add i8 %v, 1
  store i8 %w, ptr %q
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
