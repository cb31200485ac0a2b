; subject: --analysis aa --aa-pipeline globals-aa
; The initializer of @slot holds the address of @g, but a pointer loaded from it is said not to alias @g.
@g = internal global i32 0
@slot = constant [1 x ptr] [ptr @g]
define i32 @f() {
  %p = load ptr, ptr @slot
  store i32 1, ptr %p
  %v = load i32, ptr @g
  ret i32 %v
}
