; A usual pointer from outside points into its object, also if that is a global.
; RUN: ptrfuzz check --addresses mappable --solver-budget 0 --inputs 500 %s | FileCheck %s
; RUN: exits 1 ptrfuzz check --solver-budget 0 --inputs 500 %s | grep "unusual: pointer-outside-object"
@g = global i8 0

; CHECK: @src: pair: tested
define i8 @src(ptr %p) {
  %far = getelementptr i8, ptr %p, i64 40
  store i8 1, ptr @g
  store i8 2, ptr %far
  %v = load i8, ptr @g
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  %far = getelementptr i8, ptr %p, i64 40
  store i8 1, ptr @g
  store i8 2, ptr %far
  ret i8 1
}
