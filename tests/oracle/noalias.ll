; A noalias parameter makes it UB to reach written bytes both through it and
; otherwise.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; A store through another pointer cannot change its bytes.
; CHECK-LABEL: @src_forward: pair: proved
define i8 @src_forward(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_forward(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; CHECK-LABEL: @src_forward_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_forward_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_forward_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; A pointer that is based on it can.
; CHECK-LABEL: @src_based: pair: proved
define i8 @src_based(ptr noalias %p, ptr %other, i1 %c) {
  %q = select i1 %c, ptr %other, ptr %other
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_based(ptr noalias %p, ptr %other, i1 %c) {
  %q = select i1 %c, ptr %other, ptr %other
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; CHECK-LABEL: @src_based_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_based_wrong(ptr noalias %p, ptr %other, i1 %c) {
  %q = select i1 %c, ptr %p, ptr %other
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_based_wrong(ptr noalias %p, ptr %other, i1 %c) {
  %q = select i1 %c, ptr %p, ptr %other
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; Two reads may overlap.
; CHECK-LABEL: @src_reads: pair: proved
define i1 @src_reads(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  store i8 0, ptr %q
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_reads(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  store i8 0, ptr %q
  ret i1 false
}

; CHECK-LABEL: @src_reads_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_reads_wrong(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_reads_wrong(ptr noalias %p, ptr %q) {
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  ret i1 false
}

; With writable, its bytes count as written on entry.
; CHECK-LABEL: @src_writable: pair: unknown
define i1 @src_writable(ptr noalias writable dereferenceable(1) %p, ptr %q) {
  %u = load i8, ptr %p
  %v = load i8, ptr %q
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_writable(ptr noalias writable dereferenceable(1) %p, ptr %q) {
  ret i1 false
}

; CHECK-LABEL: @src_writable_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_writable_wrong(ptr noalias dereferenceable(1) %p, ptr %q) {
  %u = load i8, ptr %p
  %v = load i8, ptr %q
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_writable_wrong(ptr noalias dereferenceable(1) %p, ptr %q) {
  ret i1 false
}

; The read and the write of one copy are two accesses.
; CHECK-LABEL: @src_copy: pair: proved
define i1 @src_copy(ptr noalias %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_copy(ptr noalias %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  ret i1 false
}

; CHECK-LABEL: @src_copy_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_copy_wrong(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_copy_wrong(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 false)
  ret i1 false
}

; A call reaches its bytes only once the pointer has escaped.
; CHECK-LABEL: @src_escaped: pair: proved
define i8 @src_escaped(ptr noalias %p) {
  call void @use(ptr captures(none) %p)
  store i8 77, ptr %p
  call void @any()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_escaped(ptr noalias %p) {
  call void @use(ptr captures(none) %p)
  store i8 77, ptr %p
  call void @any()
  ret i8 77
}

; CHECK-LABEL: @src_escaped_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_escaped_wrong(ptr noalias %p) {
  call void @use(ptr %p)
  store i8 77, ptr %p
  call void @any()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_escaped_wrong(ptr noalias %p) {
  call void @use(ptr %p)
  store i8 77, ptr %p
  call void @any()
  ret i8 77
}

; A pass may drop the promise, and may not add it.
; CHECK-LABEL: @src_added: pair: proved
define void @src_added(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_added(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; CHECK-LABEL: @src_added_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_added_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_added_wrong(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; Once it has escaped, a call may write through it, though no access came first.
; CHECK-LABEL: @src_untouched: pair: proved
define void @src_untouched(ptr noalias writable dereferenceable(4) %p) {
  call void @use(ptr %p)
  call void @any()
  store i8 1, ptr %p
  ret void
}
define void @tgt_untouched(ptr noalias writable dereferenceable(4) %p) {
  call void @use(ptr %p)
  call void @any()
  store i8 1, ptr %p
  ret void
}

declare void @any()
declare void @use(ptr)
