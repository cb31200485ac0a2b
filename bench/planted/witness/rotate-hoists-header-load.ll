; subject: --passes 'loop(loop-rotate)'
; The header's load is hoisted out of the loop, though the body stores to its address.
define void @f(ptr %p) {
entry:
  br label %header
header:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %v = load i32, ptr %p
  %more = icmp ult i64 %i, 3
  br i1 %more, label %body, label %exit
body:
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  %next = add i64 %i, 1
  br label %header
exit:
  ret void
}
