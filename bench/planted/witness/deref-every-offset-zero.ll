; subject: --analysis deref
; Only half of the bytes lie behind the second pointer.

define ptr @f(ptr dereferenceable(8) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}
