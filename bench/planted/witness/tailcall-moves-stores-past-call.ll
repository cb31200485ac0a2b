; subject: --passes tailcallelim
; A store behind the recursive call moves ahead of it.

define void @f(ptr %p, i1 %again) {
entry:
  br i1 %again, label %more, label %done
more:
  call void @f(ptr %p, i1 false)
  store i32 1, ptr %p
  ret void
done:
  store i32 2, ptr %p
  ret void
}
