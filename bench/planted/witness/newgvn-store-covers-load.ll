; subject: --passes newgvn
; The load reads the second byte of the stored constant, but gets the first.
define i8 @f(ptr %a) {
  store i32 258, ptr %a
  %p = getelementptr i8, ptr %a, i64 1
  %v = load i8, ptr %p
  ret i8 %v
}
