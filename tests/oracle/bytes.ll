; Memory is bytes, in little-endian order here.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

target datalayout = "e-i64:64"

; The first byte is the least significant.
; CHECK-LABEL: @src_first: pair: proved
define i8 @src_first(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first(ptr %p) {
  store i16 258, ptr %p
  ret i8 2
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
  ret i8 1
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
  store i16 258, ptr %p, align 1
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
  store i16 513, ptr %p, align 1
  ret void
}

; A bitcast acts as a store and a load.
; CHECK-LABEL: @src_bitcast: pair: proved
define i16 @src_bitcast() {
  ret i16 258
}
define i16 @tgt_bitcast() {
  %r = bitcast <2 x i8> <i8 2, i8 1> to i16
  ret i16 %r
}

; CHECK-LABEL: @src_bitcast_wrong: pair: unsound
; CHECK: cause: result-differs
define i16 @src_bitcast_wrong() {
  ret i16 513
}
define i16 @tgt_bitcast_wrong() {
  %r = bitcast <2 x i8> <i8 2, i8 1> to i16
  ret i16 %r
}

; Lanes of one bit follow the same order.
; CHECK-LABEL: @src_bits: pair: proved
define i8 @src_bits() {
  ret i8 1
}
define i8 @tgt_bits() {
  %r = bitcast <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0> to i8
  ret i8 %r
}

; CHECK-LABEL: @src_bits_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_bits_wrong() {
  ret i8 -128
}
define i8 @tgt_bits_wrong() {
  %r = bitcast <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0> to i8
  ret i8 %r
}

; One poison byte spoils a load that covers it, and no other.
; CHECK-LABEL: @src_poison: pair: proved
define i8 @src_poison(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_poison(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @src_poison_wrong: pair: unsound
; CHECK: cause: load-made-poison
define i8 @src_poison_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_poison_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %wide = load i16, ptr %p, align 1
  %v = trunc i16 %wide to i8
  ret i8 %v
}

; memset writes exactly its length.
; CHECK-LABEL: @src_memset: pair: proved
define void @src_memset(ptr dereferenceable(8) %p) {
  store i32 16843009, ptr %p, align 1
  ret void
}
define void @tgt_memset(ptr dereferenceable(8) %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @src_memset_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_memset_wrong(ptr dereferenceable(8) %p) {
  store i32 16843009, ptr %p, align 1
  ret void
}
define void @tgt_memset_wrong(ptr dereferenceable(8) %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 5, i1 false)
  ret void
}

; memmove reads all before it writes.
; CHECK-LABEL: @src_memmove: pair: proved
define void @src_memmove(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 2, i1 false)
  ret void
}
define void @tgt_memmove(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %r = getelementptr i8, ptr %p, i64 2
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  store i8 %first, ptr %q
  store i8 %second, ptr %r
  ret void
}

; CHECK-LABEL: @src_memmove_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_memmove_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 2, i1 false)
  ret void
}
define void @tgt_memmove_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %r = getelementptr i8, ptr %p, i64 2
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  store i8 %first, ptr %q
  store i8 %first, ptr %r
  ret void
}

; A store is not harmless just because it changes nothing: the object may be
; read-only.
; CHECK-LABEL: @src_invented: pair: proved
define i8 @src_invented(ptr writable dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_invented(ptr writable dereferenceable(1) %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @src_invented_wrong: pair: unsound
; CHECK: cause: memory-differs (shows as: ub)
define i8 @src_invented_wrong(ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_invented_wrong(ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret i8 %v
}

; A volatile access must stay.
; CHECK-LABEL: @src_volatile: pair: proved
define void @src_volatile(ptr %p) {
  store i8 1, ptr %p
  store i8 2, ptr %p
  ret void
}
define void @tgt_volatile(ptr %p) {
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_volatile_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_volatile_wrong(ptr %p) {
  store volatile i8 1, ptr %p
  store i8 2, ptr %p
  ret void
}
define void @tgt_volatile_wrong(ptr %p) {
  store i8 2, ptr %p
  ret void
}
