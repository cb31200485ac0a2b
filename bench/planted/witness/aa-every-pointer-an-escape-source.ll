; subject: --analysis aa
; %c = true: the select is the local cell, but it is said not to alias a cell that never escapes.
define i32 @f(ptr %a, i1 %c) {
  %cell = alloca i32
  store i32 0, ptr %cell
  %p = select i1 %c, ptr %cell, ptr %a
  store i32 1, ptr %p
  %v = load i32, ptr %cell
  ret i32 %v
}
