; subject: --passes argpromotion
; The load moves to the caller, ahead of a store that may write its bytes.

define internal i32 @get(ptr %p, ptr %q) {
  store i32 1, ptr %q
  store i32 2, ptr @g
  %v = load i32, ptr %p
  ret i32 %v
}

@g = global i32 0

define i32 @f(ptr %q) {
  %r = call i32 @get(ptr @g, ptr %q)
  ret i32 %r
}
