; LLVM 22 wrongly drops the memmove, on every input. With %q equal to %p, a DSE
; that sees no reads leaves a wrong byte in %out too, which is compared later.
define void @f(ptr noalias %m, ptr %p, ptr %q, ptr noalias %out) {
  call void @llvm.memset.p0.i64(ptr %m, i8 1, i64 32, i1 false)
  %gep = getelementptr i8, ptr %m, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr %m, ptr %gep, i64 31, i1 false)
  store i8 1, ptr %p
  %v = load i8, ptr %q
  store i8 2, ptr %p
  store i8 %v, ptr %out
  ret void
}
