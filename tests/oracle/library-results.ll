; Of what memcmp yields, only the sign is fixed. Of bcmp, only whether it is 0.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

; CHECK-LABEL: @src_difference: pair: tested
define i32 @src_difference(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @tgt_difference(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @src_reversed: pair: unsound
define i32 @src_reversed(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @tgt_reversed(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %r = sub i32 %b, %a
  ret i32 %r
}

; CHECK-LABEL: @src_any_sign: pair: tested
define i32 @src_any_sign(ptr %p, ptr %q) {
  %r = call i32 @bcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @tgt_any_sign(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %r = sub i32 %b, %a
  ret i32 %r
}

; CHECK-LABEL: @src_masked: pair: unsound
define i32 @src_masked(ptr %p, ptr %q) {
  %r = call i32 @bcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}
define i32 @tgt_masked(ptr %p, ptr %q) {
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %r = and i32 %a, %b
  ret i32 %r
}
