; The search alone misaligns an object that the output reaches through a pointer
; which the original does not have.
; RUN: exits 1 ptrfuzz check --solver-budget 0 %s | FileCheck %s

; CHECK: @src_field: pair: tested
define i32 @src_field(ptr %p) {
  %whole = load { i8, i32 }, ptr %p, align 4
  %v = extractvalue { i8, i32 } %whole, 1
  ret i32 %v
}
define i32 @tgt_field(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %field, align 4
  ret i32 %v
}

; CHECK: @src_field_wrong: pair: unsound
define i32 @src_field_wrong(ptr %p) {
  %whole = load { i8, i32 }, ptr %p, align 1
  %v = extractvalue { i8, i32 } %whole, 1
  ret i32 %v
}
define i32 @tgt_field_wrong(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 4
  %v = load i32, ptr %field, align 4
  ret i32 %v
}
