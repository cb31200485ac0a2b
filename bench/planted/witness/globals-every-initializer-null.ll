; subject: --analysis aa --aa-pipeline globals-aa
; Both slots start with the address of @g, but pointers loaded from them are said not to alias.
@g = global i32 0
@one = internal global ptr @g
@two = internal global ptr @g
define i32 @f() {
  %p = load ptr, ptr @one
  %q = load ptr, ptr @two
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}
