; subject: --analysis memoryssa
; The call reads what the store wrote, but its clobber is said to lie before the store.
declare i32 @read(ptr) nounwind willreturn memory(argmem: read)
define i32 @f(ptr %a) {
  store i32 1, ptr %a
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
