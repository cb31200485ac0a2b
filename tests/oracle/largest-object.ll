; No object fills more than half of an address space, so three accesses that
; span more are UB, and the pair cannot be told apart.
; RUN: ptrfuzz check --cross-check --inputs 200 %s | FileCheck %s
; CHECK: pair: proved

target datalayout = "e-p:32:32"

define i8 @src(ptr %a) {
  %half = getelementptr i8, ptr %a, i32 1342177280
  %far = getelementptr i8, ptr %half, i32 1342177280
  store i8 3, ptr %half
  store i8 1, ptr %a
  store i8 2, ptr %far
  ret i8 0
}

define i8 @tgt(ptr %a) {
  %half = getelementptr i8, ptr %a, i32 1342177280
  %far = getelementptr i8, ptr %half, i32 1342177280
  store i8 3, ptr %half
  store i8 1, ptr %a
  store i8 2, ptr %far
  ret i8 1
}
