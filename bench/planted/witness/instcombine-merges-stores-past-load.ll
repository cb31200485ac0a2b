; subject: --passes instcombine
; The two stores become one in the join, although the load between them may read the first.
define i32 @f(ptr %a, ptr %b, i1 %c) {
entry:
  store i32 1, ptr %a
  br i1 %c, label %again, label %join
again:
  %x = load i32, ptr %b
  store i32 2, ptr %a
  br label %join
join:
  %v = phi i32 [ 0, %entry ], [ %x, %again ]
  ret i32 %v
}
