; subject: --passes dse
; %q is %p: the load should give 1, but the first store is gone.
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %v
}
