; subject: --passes 'loop(indvars)'
; 0 < %size < %n: the early exit is taken in the first iteration, so the stores before it are lost.
define i1 @f(ptr %a, i64 %size, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %inside = icmp ult i64 %i, %size
  br i1 %inside, label %body, label %early
body:
  %p = getelementptr i8, ptr %a, i64 %i
  store i8 1, ptr %p
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
early:
  ret i1 false
exit:
  ret i1 true
}
