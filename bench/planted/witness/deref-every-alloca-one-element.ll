; subject: --analysis deref
; The local has four elements.

define void @f() {
  %local = alloca i32, i32 4
  store i32 1, ptr %local
  ret void
}
