; Floating point is exact, but for NaNs and what a flag gives up.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; An operation may yield any NaN, but a move keeps the bits.
; CHECK-LABEL: @src_payload: pair: unknown
define float @src_payload() {
  %r = fadd float 0x7FF8000000000000, 1.0
  ret float %r
}
define float @tgt_payload() {
  ret float 0x7FFC000000000000
}

; CHECK-LABEL: @src_payload_wrong: pair: unsound
; CHECK: cause: result-differs
define float @src_payload_wrong() {
  %r = fneg float 0x7FF8000000000000
  ret float %r
}
define float @tgt_payload_wrong() {
  ret float 0x7FFC000000000000
}

; The sign of a zero matters without nsz.
; CHECK-LABEL: @src_zero: pair: unknown
define float @src_zero() {
  %r = fadd nsz float -0.0, 0.0
  ret float %r
}
define float @tgt_zero() {
  ret float -0.0
}

; CHECK-LABEL: @src_zero_wrong: pair: unsound
; CHECK: cause: result-differs
define float @src_zero_wrong() {
  %r = fadd float -0.0, 0.0
  ret float %r
}
define float @tgt_zero_wrong() {
  ret float -0.0
}

; A conversion that does not fit is poison.
; CHECK-LABEL: @src_convert: pair: unknown
define i8 @src_convert() {
  ret i8 127
}
define i8 @tgt_convert() {
  %r = fptosi float 127.5 to i8
  ret i8 %r
}

; CHECK-LABEL: @src_convert_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_convert_wrong() {
  ret i8 127
}
define i8 @tgt_convert_wrong() {
  %r = fptosi float 128.0 to i8
  ret i8 %r
}

; nnan on a phi makes a NaN poison.
; CHECK-LABEL: @src_phi: pair: unknown
define float @src_phi() {
entry:
  br label %next
next:
  %r = phi nnan float [ 0x7FF8000000000000, %entry ]
  ret float %r
}
define float @tgt_phi() {
  ret float 1.0
}

; CHECK-LABEL: @src_phi_wrong: pair: unsound
; CHECK: cause: result-differs
define float @src_phi_wrong() {
entry:
  br label %next
next:
  %r = phi float [ 0x7FF8000000000000, %entry ]
  ret float %r
}
define float @tgt_phi_wrong() {
  ret float 1.0
}

; nnan on a reduction speaks of every lane.
; CHECK-LABEL: @src_reduce: pair: tested
define float @src_reduce() {
  %r = call nnan float @llvm.vector.reduce.fmax.v2f32(<2 x float> <float 1.0, float 0x7FF8000000000000>)
  ret float %r
}
define float @tgt_reduce() {
  ret float 2.0
}

; CHECK-LABEL: @src_reduce_wrong: pair: unsound
; CHECK: cause: result-differs
define float @src_reduce_wrong() {
  %r = call float @llvm.vector.reduce.fmax.v2f32(<2 x float> <float 1.0, float 0x7FF8000000000000>)
  ret float %r
}
define float @tgt_reduce_wrong() {
  ret float 2.0
}

; The result of a library function is not modelled, so no finding rests on it.
; CHECK-LABEL: @src_library: pair: tested
define float @src_library() {
  %r = call float @cosf(float 0.0)
  ret float %r
}
define float @tgt_library() {
  ret float 1.0
}

; CHECK-LABEL: @src_library_wrong: pair: unsound
; CHECK: cause: result-differs
define float @src_library_wrong() {
  %r = call float @opaque()
  ret float %r
}
define float @tgt_library_wrong() {
  ret float 1.0
}

declare float @opaque() nounwind willreturn memory(none)
declare float @cosf(float) nounwind willreturn memory(none)
