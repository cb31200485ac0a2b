; GVN removes the second load, and the oracle does not model the call.
define i32 @forward(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %sum = call i32 asm "lea ($1,$2), $0", "=r,r,r"(i32 %a, i32 %b)
  ret i32 %sum
}
