; subject: --passes function-attrs
; The callee may unwind, and the function gets `nounwind`.

declare void @may_throw()

define void @f() {
  call void @may_throw()
  ret void
}
