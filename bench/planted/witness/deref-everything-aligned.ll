; subject: --analysis deref
; Nothing says how the pointer is aligned.

define void @f(ptr dereferenceable(8) %p) {
  ret void
}
