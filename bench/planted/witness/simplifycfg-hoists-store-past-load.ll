; subject: --passes 'simplifycfg<hoist-common-insts;sink-common-insts>'
; %q is %p: the common store is hoisted above the loads that it follows.
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %x = load i32, ptr %q
  store i32 1, ptr %p
  br label %join
right:
  %half = load i16, ptr %q
  store i32 1, ptr %p
  %y = zext i16 %half to i32
  br label %join
join:
  %v = phi i32 [ %x, %left ], [ %y, %right ]
  ret i32 %v
}
