; LLVM 22 wrongly drops the memmove, on every input. A GVN that takes calls to
; return also moves the load ahead of @stop.
declare void @stop() nounwind memory(inaccessiblemem: readwrite)

define i32 @f(ptr %p, i1 %c, ptr noalias %m) {
entry:
  call void @llvm.memset.p0.i64(ptr %m, i8 1, i64 32, i1 false)
  %gep = getelementptr i8, ptr %m, i64 2
  call void @llvm.memmove.p0.p0.i64(ptr %m, ptr %gep, i64 31, i1 false)
  br i1 %c, label %yes, label %join
yes:
  store i32 1, ptr %p
  br label %join
join:
  call void @stop()
  %v = load i32, ptr %p
  ret i32 %v
}
