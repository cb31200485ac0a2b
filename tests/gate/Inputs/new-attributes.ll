define i32 @f(ptr writable %a) {
  %p = getelementptr nuw i8, ptr %a, i64 4
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
