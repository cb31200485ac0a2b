; subject: --passes globalopt
; A function that is called through a pointer gets another calling convention.

@slot = global ptr null

define internal i32 @one() {
  ret i32 1
}

define i32 @f() {
  store ptr @one, ptr @slot
  %callee = load ptr, ptr @slot
  %r = call i32 %callee()
  ret i32 %r
}
