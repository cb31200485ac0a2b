; Where poison spreads, where it stops, and where it becomes UB.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; Poison may become any value, and not the reverse.
; CHECK-LABEL: @src_refine: pair: proved
define i8 @src_refine() {
  ret i8 poison
}
define i8 @tgt_refine() {
  ret i8 7
}

; CHECK-LABEL: @src_refine_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_refine_wrong() {
  ret i8 7
}
define i8 @tgt_refine_wrong() {
  ret i8 poison
}

; select ignores poison in the arm that is not taken; `and` does not.
; CHECK-LABEL: @src_arm: pair: proved
define i1 @src_arm(i1 %c) {
  %r = select i1 %c, i1 poison, i1 false
  ret i1 %r
}
define i1 @tgt_arm(i1 %c) {
  %r = select i1 %c, i1 poison, i1 false
  ret i1 %r
}

; CHECK-LABEL: @src_arm_wrong: pair: unsound
; CHECK: cause: new-poison
define i1 @src_arm_wrong(i1 %c) {
  %r = select i1 %c, i1 poison, i1 false
  ret i1 %r
}
define i1 @tgt_arm_wrong(i1 %c) {
  %r = and i1 %c, poison
  ret i1 %r
}

; Poison lasts in memory.
; CHECK-LABEL: @src_stored: pair: proved
define void @src_stored(ptr %p) {
  store i8 poison, ptr %p
  ret void
}
define void @tgt_stored(ptr %p) {
  store i8 0, ptr %p
  ret void
}

; CHECK-LABEL: @src_stored_wrong: pair: unsound
; CHECK: cause: new-poison
define void @src_stored_wrong(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_stored_wrong(ptr %p) {
  store i8 poison, ptr %p
  ret void
}

; A branch on poison is UB.
; CHECK-LABEL: @src_branch: pair: proved
define void @src_branch() {
  ret void
}
define void @tgt_branch() {
  br i1 true, label %next, label %next
next:
  ret void
}

; CHECK-LABEL: @src_branch_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_branch_wrong() {
  ret void
}
define void @tgt_branch_wrong() {
  br i1 poison, label %next, label %next
next:
  ret void
}

; So is a switch.
; CHECK-LABEL: @src_switch: pair: proved
define void @src_switch() {
  ret void
}
define void @tgt_switch() {
  switch i8 0, label %next []
next:
  ret void
}

; CHECK-LABEL: @src_switch_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_switch_wrong() {
  ret void
}
define void @tgt_switch_wrong() {
  switch i8 poison, label %next []
next:
  ret void
}

; So is a poison result under noundef.
; CHECK-LABEL: @src_noundef: pair: proved
define i8 @src_noundef() {
  ret i8 poison
}
define i8 @tgt_noundef() {
  ret i8 poison
}

; CHECK-LABEL: @src_noundef_wrong: pair: unsound
; CHECK: cause: new-ub
define i8 @src_noundef_wrong() {
  ret i8 poison
}
define noundef i8 @tgt_noundef_wrong() {
  ret i8 poison
}

; A parameter outside its range is poison.
; CHECK-LABEL: @src_range: pair: proved
define i8 @src_range(i8 range(i8 3, 4) %x) {
  ret i8 %x
}
define i8 @tgt_range(i8 range(i8 0, 4) %x) {
  ret i8 %x
}

; CHECK-LABEL: @src_range_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_range_wrong(i8 range(i8 3, 4) %x) {
  ret i8 %x
}
define i8 @tgt_range_wrong(i8 range(i8 0, 3) %x) {
  ret i8 %x
}
