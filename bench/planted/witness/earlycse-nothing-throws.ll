; subject: --passes early-cse
; The first store is dropped, although the caller sees it if the call unwinds.
declare void @may_throw() memory(none)
define void @f(ptr %a) {
  store i32 1, ptr %a
  call void @may_throw()
  store i32 2, ptr %a
  ret void
}
