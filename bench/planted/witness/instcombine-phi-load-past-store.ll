; subject: --passes instcombine
; The loads of both arms become one load in the join, behind a store that may overwrite %a.
define i32 @f(ptr %a, ptr %b, ptr %out, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %x = load i32, ptr %a
  store i32 7, ptr %out
  br label %join
right:
  %y = load i32, ptr %b
  br label %join
join:
  %v = phi i32 [ %x, %left ], [ %y, %right ]
  ret i32 %v
}
