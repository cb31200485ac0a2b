; The store changes one byte in the middle of what is loaded.
define i64 @narrow(ptr %p, i8 %x) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %old = load i64, ptr %p
  store i8 %x, ptr %q
  %new = load i64, ptr %p
  %change = sub i64 %new, %old
  ret i64 %change
}
