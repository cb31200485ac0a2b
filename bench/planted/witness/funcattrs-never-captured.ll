; subject: --passes function-attrs
; The pointer is stored in a global, and gets `captures(none)`.

@g = global ptr null

define void @f(ptr %p) {
  store ptr %p, ptr @g
  ret void
}
