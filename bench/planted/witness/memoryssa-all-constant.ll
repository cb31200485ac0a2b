; subject: --analysis memoryssa
; %q is %p: the load is said to read what was there on entry.
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
