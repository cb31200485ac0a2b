; subject: --passes memcpyopt
; The memset and the store become one memset behind the load that reads the first.
define i32 @f(ptr %a, ptr %b) {
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 16, i1 false)
  %v = load i32, ptr %b
  %p = getelementptr i8, ptr %a, i64 16
  store i32 0, ptr %p
  ret i32 %v
}
