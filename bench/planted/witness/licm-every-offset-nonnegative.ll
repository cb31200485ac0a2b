; subject: --passes 'loop-mssa(licm)'
; %k < 0: the hoisted %a + %k lies before the object, but stays inbounds.
define void @f(ptr %a, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = sub i64 %i, %k
  %row = getelementptr inbounds i8, ptr %a, i64 %j
  %p = getelementptr inbounds i8, ptr %row, i64 %k
  store i8 1, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
