; subject: --passes gvn
; The load through the select becomes a select of earlier loads, although a store lies between.
define i32 @f(ptr %a, ptr %b, ptr %c) {
entry:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  store i32 7, ptr %c
  %less = icmp slt i32 %x, %y
  %p = select i1 %less, ptr %a, ptr %b
  %v = load i32, ptr %p
  ret i32 %v
}
