; subject: --analysis scev
; The pointer may be null.

define void @f(ptr %a, ptr dereferenceable_or_null(8) %p) {
  %same = getelementptr i8, ptr %p, i64 0
  store ptr %same, ptr %a
  ret void
}
