; LLVM 22 wrongly says that the first two accesses do not alias. A BasicAA that
; takes each index for nonzero says so of the last two, with the same cause.
define i8 @f(ptr align 16 %a, ptr noalias %b, i64 %i) {
  %mid = getelementptr i8, ptr %a, i64 5
  %down = call ptr @llvm.ptrmask.p0.i64(ptr %mid, i64 -16)
  %one = getelementptr i8, ptr %down, i64 3
  %same = getelementptr i8, ptr %a, i64 3
  store i8 1, ptr %one
  store i8 2, ptr %same
  %at = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 3, ptr %at
  %v = load i8, ptr %b
  ret i8 %v
}
