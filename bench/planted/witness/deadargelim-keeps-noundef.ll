; subject: --passes deadargelim
; An unused argument becomes poison, and its parameter stays `noundef`.

define void @ignore(ptr noundef %p) {
  ret void
}

define void @f(ptr %p) {
  call void @ignore(ptr %p)
  ret void
}
