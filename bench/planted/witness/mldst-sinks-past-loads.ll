; subject: --passes mldst-motion
; %q is %p and %c is true: the load should give 1, but the store is sunk below it.
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  %v = load i32, ptr %q
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %r = phi i32 [ %v, %left ], [ 0, %right ]
  ret i32 %r
}
