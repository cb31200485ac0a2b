; subject: --analysis aa --aa-pipeline basic-aa
; %x = -1: its two extensions differ by 256, but they are taken to be equal.
define i8 @f(ptr %a, i8 %x) {
  %unsigned = zext i8 %x to i64
  %signed = sext i8 %x to i64
  %p = getelementptr i8, ptr %a, i64 %unsigned
  %row = getelementptr i8, ptr %a, i64 256
  %q = getelementptr i8, ptr %row, i64 %signed
  store i8 1, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}
