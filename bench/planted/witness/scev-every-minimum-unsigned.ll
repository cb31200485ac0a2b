; subject: --analysis aa --aa-pipeline basic-aa,scev-aa
; %x = -56: the signed minimum is read as an unsigned one, so the index is said to stay below 4.
define i8 @f(ptr %a, i8 %x) {
  %less = icmp slt i8 %x, 3
  %least = select i1 %less, i8 %x, i8 3
  %i = zext i8 %least to i64
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 200
  store i8 1, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}
