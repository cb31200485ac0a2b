; Address arithmetic is done in the index width, which may be below the
; pointer's.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

target datalayout = "e-p1:64:64:64:32-p2:16:16"

; An index is cut to that width.
; CHECK-LABEL: @src_truncated: pair: proved
define ptr addrspace(1) @src_truncated(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @tgt_truncated(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4294967296
  ret ptr addrspace(1) %q
}

; CHECK-LABEL: @src_truncated_wrong: pair: unsound
; CHECK: cause: result-differs
define ptr addrspace(1) @src_truncated_wrong(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @tgt_truncated_wrong(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 2147483648
  ret ptr addrspace(1) %q
}

; Under nusw, the cut may lose nothing.
; CHECK-LABEL: @src_lossy: pair: proved
define ptr addrspace(1) @src_lossy(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @tgt_lossy(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4294967296
  ret ptr addrspace(1) %q
}

; CHECK-LABEL: @src_lossy_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr addrspace(1) @src_lossy_wrong(ptr addrspace(1) %p) {
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @tgt_lossy_wrong(ptr addrspace(1) %p) {
  %q = getelementptr nusw i8, ptr addrspace(1) %p, i64 4294967296
  ret ptr addrspace(1) %q
}

; A shorter index is extended with its sign.
; CHECK-LABEL: @src_extended: pair: proved
define ptr addrspace(1) @src_extended(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i8 255
  ret ptr addrspace(1) %q
}
define ptr addrspace(1) @tgt_extended(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 -1
  ret ptr addrspace(1) %q
}

; CHECK-LABEL: @src_extended_wrong: pair: unsound
; CHECK: cause: result-differs
define ptr addrspace(1) @src_extended_wrong(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i8 255
  ret ptr addrspace(1) %q
}
define ptr addrspace(1) @tgt_extended_wrong(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 255
  ret ptr addrspace(1) %q
}

; No carry reaches the bits above the index.
; CHECK-LABEL: @src_carry: pair: proved
define i64 @src_carry() {
  %p = inttoptr i64 4294967295 to ptr addrspace(1)
  %q = getelementptr i8, ptr addrspace(1) %p, i32 1
  %r = ptrtoint ptr addrspace(1) %q to i64
  ret i64 %r
}
define i64 @tgt_carry() {
  ret i64 0
}

; CHECK-LABEL: @src_carry_wrong: pair: unsound
; CHECK: cause: result-differs
define i64 @src_carry_wrong() {
  %p = inttoptr i64 4294967295 to ptr addrspace(1)
  %q = getelementptr i8, ptr addrspace(1) %p, i32 1
  %r = ptrtoint ptr addrspace(1) %q to i64
  ret i64 %r
}
define i64 @tgt_carry_wrong() {
  ret i64 4294967296
}

; Nor does a comparison see those bits.
; CHECK-LABEL: @src_compared: pair: proved
define i1 @src_compared() {
  %p = inttoptr i64 4294967297 to ptr addrspace(1)
  %q = inttoptr i64 1 to ptr addrspace(1)
  %r = icmp eq ptr addrspace(1) %p, %q
  ret i1 %r
}
define i1 @tgt_compared() {
  ret i1 true
}

; CHECK-LABEL: @src_compared_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_compared_wrong() {
  %p = inttoptr i64 4294967297 to ptr addrspace(1)
  %q = inttoptr i64 1 to ptr addrspace(1)
  %r = icmp eq ptr addrspace(1) %p, %q
  ret i1 %r
}
define i1 @tgt_compared_wrong() {
  ret i1 false
}

; With 16-bit pointers, a stride wraps back to the same element.
; CHECK-LABEL: @src_wraps: pair: proved
define i32 @src_wraps(ptr addrspace(2) %p) {
  %q = getelementptr i32, ptr addrspace(2) %p, i16 16384
  store i32 7, ptr addrspace(2) %p
  %v = load i32, ptr addrspace(2) %q
  ret i32 %v
}
define i32 @tgt_wraps(ptr addrspace(2) %p) {
  store i32 7, ptr addrspace(2) %p
  ret i32 7
}

; CHECK-LABEL: @src_wraps_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i32 @src_wraps_wrong(ptr addrspace(2) %p) {
  %q = getelementptr i32, ptr addrspace(2) %p, i16 1
  store i32 7, ptr addrspace(2) %p
  %v = load i32, ptr addrspace(2) %q
  ret i32 %v
}
define i32 @tgt_wraps_wrong(ptr addrspace(2) %p) {
  store i32 7, ptr addrspace(2) %p
  ret i32 7
}
