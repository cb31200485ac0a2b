; subject: --passes early-cse
; *%p is 9 and %c is false: the second load gives 9, and the first, which takes its place, gives poison.
define i32 @f(ptr %p, i1 %c) {
  %small = load i32, ptr %p, !range !{i32 0, i32 4}
  %any = load i32, ptr %p
  %next = add i32 %small, 1
  %r = select i1 %c, i32 %next, i32 %any
  ret i32 %r
}
