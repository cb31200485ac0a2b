; subject: --passes sink
; %q is %p: the load is sunk below the store, and gives 7.
define i32 @f(ptr %p, ptr %q, i1 %c) {
entry:
  %v = load i32, ptr %p
  store i32 7, ptr %q
  br i1 %c, label %use, label %skip
use:
  ret i32 %v
skip:
  ret i32 0
}
