; subject: --passes gvn-hoist
; *%p is 9, which only one path's !range allows: the hoisted load keeps the other's.
define i32 @f(ptr %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i32, ptr %p, !range !{i32 0, i32 4}
  ret i32 %a
right:
  %b = load i32, ptr %p, !range !{i32 8, i32 12}
  ret i32 %b
}
