; A broken flag gives poison. Each twin is one step past the last value that
; keeps the flag.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; add nsw: the signed sum must fit.
; CHECK-LABEL: @src_add_nsw: pair: proved
define i8 @src_add_nsw() {
  ret i8 127
}
define i8 @tgt_add_nsw() {
  %r = add nsw i8 126, 1
  ret i8 %r
}

; CHECK-LABEL: @src_add_nsw_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_add_nsw_wrong() {
  ret i8 -128
}
define i8 @tgt_add_nsw_wrong() {
  %r = add nsw i8 127, 1
  ret i8 %r
}

; sub nuw: there must be no borrow.
; CHECK-LABEL: @src_sub_nuw: pair: proved
define i8 @src_sub_nuw() {
  ret i8 0
}
define i8 @tgt_sub_nuw() {
  %r = sub nuw i8 1, 1
  ret i8 %r
}

; CHECK-LABEL: @src_sub_nuw_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_sub_nuw_wrong() {
  ret i8 -1
}
define i8 @tgt_sub_nuw_wrong() {
  %r = sub nuw i8 0, 1
  ret i8 %r
}

; mul nsw: -128 fits, and 128 does not.
; CHECK-LABEL: @src_mul_nsw: pair: proved
define i8 @src_mul_nsw() {
  ret i8 -128
}
define i8 @tgt_mul_nsw() {
  %r = mul nsw i8 -64, 2
  ret i8 %r
}

; CHECK-LABEL: @src_mul_nsw_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_mul_nsw_wrong() {
  ret i8 -128
}
define i8 @tgt_mul_nsw_wrong() {
  %r = mul nsw i8 64, 2
  ret i8 %r
}

; shl nuw: no set bit may leave.
; CHECK-LABEL: @src_shl_nuw: pair: proved
define i8 @src_shl_nuw() {
  ret i8 -2
}
define i8 @tgt_shl_nuw() {
  %r = shl nuw i8 127, 1
  ret i8 %r
}

; CHECK-LABEL: @src_shl_nuw_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_shl_nuw_wrong() {
  ret i8 -2
}
define i8 @tgt_shl_nuw_wrong() {
  %r = shl nuw i8 255, 1
  ret i8 %r
}

; A shift by the width or more is poison without any flag.
; CHECK-LABEL: @src_shift: pair: proved
define i8 @src_shift() {
  ret i8 0
}
define i8 @tgt_shift() {
  %r = lshr i8 1, 7
  ret i8 %r
}

; CHECK-LABEL: @src_shift_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_shift_wrong() {
  ret i8 0
}
define i8 @tgt_shift_wrong() {
  %r = lshr i8 1, 8
  ret i8 %r
}

; exact: nothing may be left over.
; CHECK-LABEL: @src_exact: pair: proved
define i8 @src_exact() {
  ret i8 -2
}
define i8 @tgt_exact() {
  %r = sdiv exact i8 -6, 3
  ret i8 %r
}

; CHECK-LABEL: @src_exact_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_exact_wrong() {
  ret i8 -2
}
define i8 @tgt_exact_wrong() {
  %r = sdiv exact i8 -7, 3
  ret i8 %r
}

; or disjoint: no bit may be set in both.
; CHECK-LABEL: @src_disjoint: pair: proved
define i8 @src_disjoint() {
  ret i8 3
}
define i8 @tgt_disjoint() {
  %r = or disjoint i8 2, 1
  ret i8 %r
}

; CHECK-LABEL: @src_disjoint_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_disjoint_wrong() {
  ret i8 3
}
define i8 @tgt_disjoint_wrong() {
  %r = or disjoint i8 3, 1
  ret i8 %r
}

; trunc nsw: the signed value must survive.
; CHECK-LABEL: @src_trunc_nsw: pair: proved
define i8 @src_trunc_nsw() {
  ret i8 -128
}
define i8 @tgt_trunc_nsw() {
  %r = trunc nsw i16 -128 to i8
  ret i8 %r
}

; CHECK-LABEL: @src_trunc_nsw_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_trunc_nsw_wrong() {
  ret i8 -128
}
define i8 @tgt_trunc_nsw_wrong() {
  %r = trunc nsw i16 128 to i8
  ret i8 %r
}

; zext nneg: the operand must not be negative.
; CHECK-LABEL: @src_nneg: pair: proved
define i16 @src_nneg() {
  ret i16 127
}
define i16 @tgt_nneg() {
  %r = zext nneg i8 127 to i16
  ret i16 %r
}

; CHECK-LABEL: @src_nneg_wrong: pair: unsound
; CHECK: cause: new-poison
define i16 @src_nneg_wrong() {
  ret i16 128
}
define i16 @tgt_nneg_wrong() {
  %r = zext nneg i8 128 to i16
  ret i16 %r
}

; icmp samesign: the signs must agree.
; CHECK-LABEL: @src_samesign: pair: proved
define i1 @src_samesign() {
  ret i1 true
}
define i1 @tgt_samesign() {
  %r = icmp samesign ult i8 0, 127
  ret i1 %r
}

; CHECK-LABEL: @src_samesign_wrong: pair: unsound
; CHECK: cause: new-poison
define i1 @src_samesign_wrong() {
  ret i1 true
}
define i1 @tgt_samesign_wrong() {
  %r = icmp samesign ult i8 0, 128
  ret i1 %r
}

; The flag of llvm.abs makes the least value poison.
; CHECK-LABEL: @src_abs: pair: proved
define i8 @src_abs() {
  ret i8 -128
}
define i8 @tgt_abs() {
  %r = call i8 @llvm.abs.i8(i8 -128, i1 false)
  ret i8 %r
}

; CHECK-LABEL: @src_abs_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_abs_wrong() {
  ret i8 -128
}
define i8 @tgt_abs_wrong() {
  %r = call i8 @llvm.abs.i8(i8 -128, i1 true)
  ret i8 %r
}
