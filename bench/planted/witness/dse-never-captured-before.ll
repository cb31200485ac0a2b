; subject: --passes dse
; The cell has escaped before the load through %p, but the store that it reads is dropped.
define i32 @f(ptr %slot) {
  %cell = alloca i32
  store ptr %cell, ptr %slot
  store i32 1, ptr %cell
  %p = load ptr, ptr %slot
  %v = load i32, ptr %p
  store ptr null, ptr %slot
  ret i32 %v
}
