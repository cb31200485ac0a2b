; subject: --passes gvn-hoist
; %c = true, %q is %p: the store is hoisted above a load that reads the old value.
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %old = load i32, ptr %q
  store i32 1, ptr %p
  br label %join
right:
  store i32 1, ptr %p
  br label %join
join:
  %v = phi i32 [ %old, %left ], [ 0, %right ]
  ret i32 %v
}
