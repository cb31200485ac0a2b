; A callee keeps the pointer of an inner `noalias` parameter, and a later call
; writes through it. Only the output has an access through the outer one, which
; must not be taken for the pointer that was kept.
; RUN: ptrfuzz check --solver-budget 0 --inputs 400 %s | FileCheck %s
; CHECK: @src: pair: tested

declare void @keep(ptr)
declare void @later()

define i8 @inner(ptr noalias %p) {
  call void @keep(ptr %p)
  call void @later()
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @early(ptr noalias captures(none) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @src(ptr noalias %p) {
  %a = call i8 @early(ptr %p)
  %b = call i8 @inner(ptr %p)
  %sum = add i8 %a, %b
  ret i8 %sum
}

define i8 @tgt(ptr noalias %p) {
  %a = load i8, ptr %p
  %b = call i8 @inner(ptr %p)
  %sum = add i8 %a, %b
  ret i8 %sum
}
