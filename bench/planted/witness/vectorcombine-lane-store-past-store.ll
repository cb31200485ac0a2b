; subject: --passes vector-combine
; %q points at another lane: only one lane is stored, so the store to %q is no longer undone.
define void @f(ptr %p, ptr %q, i32 %x) {
  %old = load <4 x i32>, ptr %p, align 4
  store i32 9, ptr %q
  %new = insertelement <4 x i32> %old, i32 %x, i32 1
  store <4 x i32> %new, ptr %p, align 4
  ret void
}
