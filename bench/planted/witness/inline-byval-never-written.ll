; subject: --passes inline
; The callee gets no copy of a `byval` argument that it writes.

define internal void @set(ptr byval(i32) align 1 %p) {
  store i32 1, ptr %p, align 1
  ret void
}

define void @f(ptr %p) {
  call void @set(ptr byval(i32) align 1 %p)
  ret void
}
