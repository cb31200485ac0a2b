; BasicAA is wrong twice here, with the same cause: it looks through the mask,
; and it takes a sum of multiples of 3 for one although the sum wraps.
define void @f(ptr %a, ptr %b, i64 %x, i64 %y) {
  %mid = getelementptr i8, ptr %a, i64 5
  %down = call ptr @llvm.ptrmask.p0.i64(ptr %mid, i64 -16)
  %masked = getelementptr i8, ptr %down, i64 1
  %plain = getelementptr i8, ptr %a, i64 1
  store i8 1, ptr %masked
  store i8 2, ptr %plain

  %x3 = mul nsw i64 %x, 3
  %y3 = mul nsw i64 %y, 3
  %p = getelementptr i8, ptr %b, i64 %x3
  %q = getelementptr i8, ptr %p, i64 %y3
  %r = getelementptr i8, ptr %q, i64 4
  store i8 3, ptr %r
  store i8 4, ptr %b
  ret void
}
