; subject: --analysis da
; Two parameters may be one.

define void @f(ptr %a, ptr %b) {
  store i8 1, ptr %a
  store i8 2, ptr %b
  ret void
}
