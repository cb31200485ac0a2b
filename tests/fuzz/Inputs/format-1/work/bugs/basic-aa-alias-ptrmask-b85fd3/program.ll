define void @f(ptr %a) {
entry:
  %gep = getelementptr i8, ptr %a, i64 1
  %p = call ptr @llvm.ptrmask.p0.i64(ptr %gep, i64 -4)
  %gep.2 = getelementptr i8, ptr %p, i64 3
  %gep.3 = getelementptr i8, ptr %a, i64 3
  store i8 11, ptr %gep.2, align 1
  store i8 22, ptr %gep.3, align 1
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
