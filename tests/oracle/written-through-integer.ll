; A call writes through a pointer that is made from an integer as through any other.
; RUN: exits 1 ptrfuzz check --inputs 400 %s | FileCheck %s

declare void @write(ptr) memory(argmem: write)

; CHECK: @src: pair: {{tested|unknown|proved}}
define i64 @src(ptr %a) {
  %v = load i64, ptr %a
  %p = load ptr, ptr %a
  call void @write(ptr %p)
  ret i64 %v
}
define i64 @tgt(ptr %a) {
  %v = load i64, ptr %a
  %p = inttoptr i64 %v to ptr
  call void @write(ptr %p)
  ret i64 %v
}

; CHECK: @src_dropped: pair: unsound
define void @src_dropped(ptr %a) {
  %v = ptrtoint ptr %a to i64
  %p = inttoptr i64 %v to ptr
  call void @write(ptr %p)
  ret void
}
define void @tgt_dropped(ptr %a) {
  ret void
}
