; subject: --passes argpromotion
; A guarded load moves to the caller, where it always runs.

define internal i32 @get(ptr %p, i1 %c) {
entry:
  br i1 %c, label %read, label %skip
read:
  %v = load i32, ptr %p
  ret i32 %v
skip:
  ret i32 0
}

define i32 @f(ptr %p, i1 %c) {
  %r = call i32 @get(ptr %p, i1 %c)
  ret i32 %r
}
