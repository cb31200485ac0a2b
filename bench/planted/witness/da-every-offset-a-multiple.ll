; subject: --analysis da
; The two stores overlap in part.

define void @f(ptr %a) {
  %p = getelementptr inbounds i8, ptr %a, i64 2
  store i32 1, ptr %a, align 1
  store i32 2, ptr %p, align 1
  ret void
}
