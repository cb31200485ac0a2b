; subject: --passes ipsccp
; A function that other modules call is taken for dead.

define i32 @f(i32 %x) {
  ret i32 %x
}
