; What metadata on a load promises of its value.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

@five = constant i8 5
@null = constant ptr null
@word = global i32 0, align 4
@pointer = constant ptr @word
@odd = constant ptr getelementptr (i8, ptr @word, i64 2)

; A value outside every range is poison.
; CHECK-LABEL: @src_range: pair: proved
define i8 @src_range() {
  ret i8 5
}
define i8 @tgt_range() {
  %r = load i8, ptr @five, !range !1
  ret i8 %r
}

; CHECK-LABEL: @src_range_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_range_wrong() {
  ret i8 5
}
define i8 @tgt_range_wrong() {
  %r = load i8, ptr @five, !range !2
  ret i8 %r
}

; A null under !nonnull is poison.
; CHECK-LABEL: @src_nonnull: pair: proved
define ptr @src_nonnull() {
  ret ptr @word
}
define ptr @tgt_nonnull() {
  %r = load ptr, ptr @pointer, !nonnull !0
  ret ptr %r
}

; CHECK-LABEL: @src_nonnull_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr @src_nonnull_wrong() {
  ret ptr null
}
define ptr @tgt_nonnull_wrong() {
  %r = load ptr, ptr @null, !nonnull !0
  ret ptr %r
}

; A pointer short of its !align is poison.
; CHECK-LABEL: @src_align: pair: proved
define ptr @src_align() {
  ret ptr getelementptr (i8, ptr @word, i64 2)
}
define ptr @tgt_align() {
  %r = load ptr, ptr @odd, !align !3
  ret ptr %r
}

; CHECK-LABEL: @src_align_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr @src_align_wrong() {
  ret ptr getelementptr (i8, ptr @word, i64 2)
}
define ptr @tgt_align_wrong() {
  %r = load ptr, ptr @odd, !align !4
  ret ptr %r
}

; !noundef turns such poison into UB.
; CHECK-LABEL: @src_noundef: pair: proved
define void @src_noundef() {
  ret void
}
define void @tgt_noundef() {
  %v = load i8, ptr @five, !range !2
  ret void
}

; CHECK-LABEL: @src_noundef_wrong: pair: unsound
; CHECK: cause: inserted-load-traps
define void @src_noundef_wrong() {
  ret void
}
define void @tgt_noundef_wrong() {
  %v = load i8, ptr @five, !range !2, !noundef !0
  ret void
}

; A pointer short of its !dereferenceable bytes is UB.
; CHECK-LABEL: @src_dereferenceable: pair: proved
define void @src_dereferenceable() {
  ret void
}
define void @tgt_dereferenceable() {
  %v = load ptr, ptr @odd, !dereferenceable !3
  ret void
}

; CHECK-LABEL: @src_dereferenceable_wrong: pair: unsound
; CHECK: cause: inserted-load-traps
define void @src_dereferenceable_wrong() {
  ret void
}
define void @tgt_dereferenceable_wrong() {
  %v = load ptr, ptr @odd, !dereferenceable !4
  ret void
}

; What an !invariant.load reads is never written.
; CHECK-LABEL: @src_invariant: pair: proved
define i8 @src_invariant(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !invariant.load !0
  store i8 77, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_invariant(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !invariant.load !0
  store i8 77, ptr %q
  ret i8 %u
}

; CHECK-LABEL: @src_invariant_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_invariant_wrong(ptr %p, ptr %q) {
  %u = load i8, ptr %p
  store i8 77, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_invariant_wrong(ptr %p, ptr %q) {
  %u = load i8, ptr %p
  store i8 77, ptr %q
  ret i8 %u
}

; A load may run early only where its pointer is known to be good.
; CHECK-LABEL: @src_speculated: pair: proved
define i8 @src_speculated(ptr dereferenceable(1) %p, i1 %c) {
entry:
  br i1 %c, label %then, label %exit
then:
  %v = load i8, ptr %p
  ret i8 %v
exit:
  ret i8 0
}
define i8 @tgt_speculated(ptr dereferenceable(1) %p, i1 %c) {
  %early = load i8, ptr %p
  %r = select i1 %c, i8 %early, i8 0
  ret i8 %r
}

; CHECK-LABEL: @src_speculated_wrong: pair: unsound
; CHECK: cause: inserted-load-traps
define i8 @src_speculated_wrong(ptr %p, i1 %c) {
entry:
  br i1 %c, label %then, label %exit
then:
  %v = load i8, ptr %p
  ret i8 %v
exit:
  ret i8 0
}
define i8 @tgt_speculated_wrong(ptr %p, i1 %c) {
  %early = load i8, ptr %p
  %r = select i1 %c, i8 %early, i8 0
  ret i8 %r
}

!0 = !{}
!1 = !{i8 0, i8 2, i8 5, i8 6}
!2 = !{i8 0, i8 5}
!3 = !{i64 2}
!4 = !{i64 4}
