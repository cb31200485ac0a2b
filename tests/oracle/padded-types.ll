; A type may have fewer bits than it stores, and store fewer bytes than it takes
; up.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

target datalayout = "e-i64:64-f80:128"

; Array elements lie an allocation size apart.
; CHECK-LABEL: @src_stride: pair: proved
define ptr @src_stride(ptr %p) {
  %q = getelementptr i23, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_stride(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}

; CHECK-LABEL: @src_stride_wrong: pair: unsound
; CHECK: cause: result-differs
define ptr @src_stride_wrong(ptr %p) {
  %q = getelementptr i23, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_stride_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 3
  ret ptr %q
}

; A store writes only its store size.
; CHECK-LABEL: @src_store: pair: proved
define i8 @src_store(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 10
  store i8 7, ptr %q
  store x86_fp80 0xK00000000000000000000, ptr %p, align 1
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_store(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 10
  store i8 7, ptr %q
  store x86_fp80 0xK00000000000000000000, ptr %p, align 1
  ret i8 7
}

; CHECK-LABEL: @src_store_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_store_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 9
  store i8 7, ptr %q
  store x86_fp80 0xK00000000000000000000, ptr %p, align 1
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_store_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 9
  store i8 7, ptr %q
  store x86_fp80 0xK00000000000000000000, ptr %p, align 1
  ret i8 7
}

; Vector lanes are packed, unlike array elements.
; CHECK-LABEL: @src_lanes: pair: proved
define i24 @src_lanes(ptr %p) {
  store <2 x i24> <i24 1, i24 2>, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i64 3
  %v = load i24, ptr %q, align 1
  ret i24 %v
}
define i24 @tgt_lanes(ptr %p) {
  store <2 x i24> <i24 1, i24 2>, ptr %p, align 1
  ret i24 2
}

; CHECK-LABEL: @src_lanes_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i24 @src_lanes_wrong(ptr %p) {
  store <2 x i24> <i24 1, i24 2>, ptr %p, align 1
  %q = getelementptr i8, ptr %p, i64 3
  %v = load i24, ptr %q, align 1
  ret i24 %v
}
define i24 @tgt_lanes_wrong(ptr %p) {
  store <2 x i24> <i24 1, i24 2>, ptr %p, align 1
  ret i24 512
}

; What a store leaves in the spare bits is not specified.
; CHECK-LABEL: @src_spare_bits: pair: unknown
define void @src_spare_bits(ptr %p) {
  %v = load i28, ptr %p
  store i28 %v, ptr %p
  ret void
}
define void @tgt_spare_bits(ptr %p) {
  ret void
}

; CHECK-LABEL: @src_spare_bits_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_spare_bits_wrong(ptr %p) {
  %v = load i28, ptr %p
  store i28 5, ptr %p
  ret void
}
define void @tgt_spare_bits_wrong(ptr %p) {
  ret void
}

; A store of a struct leaves its padding undefined.
; CHECK-LABEL: @src_members: pair: tested
define void @src_members(ptr %p) {
  store { i8, i16 } { i8 1, i16 2 }, ptr %p
  ret void
}
define void @tgt_members(ptr %p) {
  store i32 196353, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @src_members_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_members_wrong(ptr %p) {
  store { i8, i16 } { i8 1, i16 2 }, ptr %p
  ret void
}
define void @tgt_members_wrong(ptr %p) {
  store i32 196354, ptr %p, align 1
  ret void
}
