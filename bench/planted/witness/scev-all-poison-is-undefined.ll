; subject: --analysis scev
; The flag of a sum that is only stored goes to its twin.

define void @f(ptr %a, i8 %x, i8 %y) {
  %strict = add nuw i8 %x, %y
  store i8 %strict, ptr %a
  %plain = add i8 %x, %y
  store i8 %plain, ptr %a
  ret void
}
