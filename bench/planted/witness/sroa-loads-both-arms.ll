; subject: --passes sroa
; %c is true and %p is null: %p is now loaded too.
define i32 @f(ptr %p, i1 %c) {
  %local = alloca i32
  store i32 1, ptr %local
  %from = select i1 %c, ptr %local, ptr %p
  %v = load i32, ptr %from
  ret i32 %v
}
