; subject: --passes newgvn
; The memset writes only half of what is loaded, but the load becomes a constant.
define i32 @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2, i1 false)
  %v = load i32, ptr %p
  ret i32 %v
}
