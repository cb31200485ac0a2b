; subject: --passes 'early-cse<memssa>'
; The first store is removed, though the call reads it.
declare i32 @peek(ptr) nounwind willreturn memory(argmem: read)
define i32 @f(ptr %p) {
  store i32 1, ptr %p
  %v = call i32 @peek(ptr %p)
  store i32 2, ptr %p
  ret i32 %v
}
