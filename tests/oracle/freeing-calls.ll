; A call that touches only hidden state may yet free an object from outside.
; RUN: ptrfuzz check %s | FileCheck %s

declare void @log() memory(inaccessiblemem: readwrite)
declare void @count() nofree memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @src_sunk: pair: unknown
define i32 @src_sunk(ptr %p) {
  %v = load i32, ptr %p
  call void @log()
  ret i32 %v
}
define i32 @tgt_sunk(ptr %p) {
  call void @log()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @src_nofree: pair: proved
define i32 @src_nofree(ptr %p) {
  %v = load i32, ptr %p
  call void @count()
  ret i32 %v
}
define i32 @tgt_nofree(ptr %p) {
  call void @count()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @src_dereferenceable: pair: proved
define i32 @src_dereferenceable(ptr dereferenceable(4) %p) {
  %v = load i32, ptr %p
  call void @log()
  ret i32 %v
}
define i32 @tgt_dereferenceable(ptr dereferenceable(4) %p) {
  call void @log()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @src_used_later: pair: proved
define i32 @src_used_later(ptr %p) {
  %v = load i32, ptr %p
  call void @log()
  %w = load i8, ptr %p
  ret i32 %v
}
define i32 @tgt_used_later(ptr %p) {
  call void @log()
  %v = load i32, ptr %p
  ret i32 %v
}
