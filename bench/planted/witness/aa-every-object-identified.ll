; subject: --analysis aa --aa-pipeline basic-aa
; %q is %p: two plain parameters are said not to alias.
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
