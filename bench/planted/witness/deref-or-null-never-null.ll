; subject: --analysis deref
; The pointer may be null.

define void @f(ptr dereferenceable_or_null(8) %p) {
  ret void
}
