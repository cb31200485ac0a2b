; subject: --passes function-attrs
; The store does not count, and the function gets `memory(none)`.

@g = global i32 0

define void @f() {
  store i32 1, ptr @g
  ret void
}
