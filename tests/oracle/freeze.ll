; freeze picks one value, and the original might have picked any.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; Frozen poison may be any value, but never poison.
; CHECK-LABEL: @src_any: pair: unknown
define i8 @src_any() {
  %f = freeze i8 poison
  ret i8 %f
}
define i8 @tgt_any() {
  ret i8 42
}

; CHECK-LABEL: @src_any_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_any_wrong() {
  %f = freeze i8 poison
  ret i8 %f
}
define i8 @tgt_any_wrong() {
  ret i8 poison
}

; A defined value passes through.
; CHECK-LABEL: @src_keeps: pair: proved
define i8 @src_keeps(i8 noundef %x) {
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt_keeps(i8 %x) {
  ret i8 %x
}

; CHECK-LABEL: @src_keeps_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_keeps_wrong(i8 %x) {
  %f = freeze i8 %x
  ret i8 %f
}
define i8 @tgt_keeps_wrong(i8 %x) {
  ret i8 -77
}

; A branch on frozen poison is no UB.
; CHECK-LABEL: @src_branch: pair: proved
define void @src_branch() {
  ret void
}
define void @tgt_branch() {
  %f = freeze i1 poison
  br i1 %f, label %next, label %next
next:
  ret void
}

; CHECK-LABEL: @src_branch_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_branch_wrong() {
  ret void
}
define void @tgt_branch_wrong() {
  %f = freeze i1 poison
  br i1 poison, label %next, label %next
next:
  ret void
}

; All uses of one freeze agree; two freezes need not.
; CHECK-LABEL: @src_once: pair: proved
define i8 @src_once() {
  ret i8 0
}
define i8 @tgt_once() {
  %f = freeze i8 poison
  %g = freeze i8 poison
  %r = sub i8 %f, %f
  ret i8 %r
}

; CHECK-LABEL: @src_once_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_once_wrong() {
  ret i8 0
}
define i8 @tgt_once_wrong() {
  %f = freeze i8 poison
  %g = freeze i8 poison
  %r = sub i8 %f, %g
  ret i8 %r
}

; Uninitialised memory may hold anything.
; CHECK-LABEL: @src_uninitialized: pair: proved
define i8 @src_uninitialized() {
  %a = alloca i8
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_uninitialized() {
  ret i8 9
}

; CHECK-LABEL: @src_uninitialized_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_uninitialized_wrong() {
  %a = alloca i8
  store i8 7, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_uninitialized_wrong() {
  ret i8 9
}
