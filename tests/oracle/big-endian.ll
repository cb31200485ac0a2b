; The rules of bytes.ll that turn around on a big-endian target.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

target datalayout = "E-i64:64"

; The first byte is the most significant.
; CHECK-LABEL: @src_first: pair: proved
define i8 @src_first(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first(ptr %p) {
  store i16 258, ptr %p
  ret i8 1
}

; CHECK-LABEL: @src_first_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_first_wrong(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_wrong(ptr %p) {
  store i16 258, ptr %p
  ret i8 2
}

; Two narrow stores are one wide one.
; CHECK-LABEL: @src_merge: pair: proved
define void @src_merge(ptr align 2 %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @tgt_merge(ptr align 2 %p) {
  store i16 513, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @src_merge_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_merge_wrong(ptr align 2 %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @tgt_merge_wrong(ptr align 2 %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; A bitcast acts as a store and a load.
; CHECK-LABEL: @src_bitcast: pair: proved
define i16 @src_bitcast() {
  ret i16 513
}
define i16 @tgt_bitcast() {
  %r = bitcast <2 x i8> <i8 2, i8 1> to i16
  ret i16 %r
}

; CHECK-LABEL: @src_bitcast_wrong: pair: unsound
; CHECK: cause: result-differs
define i16 @src_bitcast_wrong() {
  ret i16 258
}
define i16 @tgt_bitcast_wrong() {
  %r = bitcast <2 x i8> <i8 2, i8 1> to i16
  ret i16 %r
}

; Lanes of one bit follow the same order.
; CHECK-LABEL: @src_bits: pair: proved
define i8 @src_bits() {
  ret i8 -128
}
define i8 @tgt_bits() {
  %r = bitcast <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0> to i8
  ret i8 %r
}

; CHECK-LABEL: @src_bits_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_bits_wrong() {
  ret i8 1
}
define i8 @tgt_bits_wrong() {
  %r = bitcast <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0> to i8
  ret i8 %r
}

; The bits that pad an i12 are in its first byte.
; CHECK-LABEL: @src_padded: pair: unknown
define void @src_padded(ptr %p) {
  store i12 1, ptr %p, align 1
  ret void
}
define void @tgt_padded(ptr %p) {
  store i16 61441, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @src_padded_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_padded_wrong(ptr %p) {
  store i12 1, ptr %p, align 1
  ret void
}
define void @tgt_padded_wrong(ptr %p) {
  store i16 241, ptr %p, align 1
  ret void
}
