; subject: --passes gvn
; The load in one arm also serves the join, but keeps a range that held only for its own use.
define i32 @f(ptr %a, ptr noalias %out, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %x = load i32, ptr %a, !range !0
  store i32 %x, ptr %out
  br label %join
right:
  store i32 1, ptr %a
  br label %join
join:
  %v = load i32, ptr %a
  ret i32 %v
}
!0 = !{i32 0, i32 2}
