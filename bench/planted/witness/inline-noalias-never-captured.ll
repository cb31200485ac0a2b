; subject: --passes inline
; A pointer that is loaded after a `noalias` one was stored is put outside its scope.

define internal i32 @both(ptr noalias %p, ptr %slot) {
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @f(ptr %p, ptr %slot) {
  %r = call i32 @both(ptr %p, ptr %slot)
  ret i32 %r
}
