; The first few inputs end the run in each call that may not return.
; RUN: exits 1 ptrfuzz check --solver-budget 0 --inputs 4 %s | FileCheck %s

; CHECK-LABEL: @src_hoisted: pair: unsound
; CHECK: does not return
define i8 @src_hoisted(ptr %p) {
  call void @may_halt()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_hoisted(ptr %p) {
  %v = load i8, ptr %p
  call void @may_halt()
  ret i8 %v
}

; CHECK-LABEL: @src_returns: pair: tested
define i8 @src_returns(ptr %p) {
  call void @may_halt() willreturn
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_returns(ptr %p) {
  %v = load i8, ptr %p
  call void @may_halt() willreturn
  ret i8 %v
}

declare void @may_halt() memory(none) nounwind
