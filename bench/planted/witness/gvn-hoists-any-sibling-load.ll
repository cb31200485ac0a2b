; subject: --passes gvn
; A load of %b in the sibling block is replaced by the load of %a that PRE inserts.
define i32 @f(ptr %a, ptr %b, i1 %c, i1 %d) {
entry:
  br i1 %c, label %write, label %fork
write:
  store i32 1, ptr %a
  br label %join
fork:
  br i1 %d, label %join, label %sibling
sibling:
  %w = load i32, ptr %b
  ret i32 %w
join:
  %v = load i32, ptr %a
  ret i32 %v
}
