; subject: --passes 'require<globals-aa>,function(gvn)' --aa-pipeline basic-aa,globals-aa
; %a is %b: each global is taken to own the memory that it points to, so the load becomes 1.
@x = internal global ptr null
@y = internal global ptr null
define internal i32 @use() {
  %p = load ptr, ptr @x
  %q = load ptr, ptr @y
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f(ptr %a, ptr %b) {
  store ptr %a, ptr @x
  store ptr %b, ptr @y
  %v = call i32 @use()
  ret i32 %v
}
