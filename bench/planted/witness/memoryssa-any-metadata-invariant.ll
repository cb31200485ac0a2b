; subject: --analysis memoryssa
; The load has metadata of another kind, but is treated as invariant and skips the store.
define i32 @f(ptr %a) {
  store i32 1, ptr %a
  %v = load i32, ptr %a, !noundef !0
  ret i32 %v
}
!0 = !{}
