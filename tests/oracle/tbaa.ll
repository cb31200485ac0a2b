; Type tags make an overlap UB, unless one type can hold the other.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; int and float are apart, but char is the parent of both.
; CHECK-LABEL: @src_char: pair: proved
define i8 @src_char(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !12
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_char(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !12
  ret i8 1
}

; CHECK-LABEL: @src_char_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_char_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !10
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_char_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !10
  ret i8 1
}

; Two members are apart, but a plain int may be either.
; CHECK-LABEL: @src_members: pair: proved
define i8 @src_members(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !13
  store i8 2, ptr %q, !tbaa !14
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_members(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !13
  store i8 2, ptr %q, !tbaa !14
  ret i8 1
}

; CHECK-LABEL: @src_members_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_members_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !13
  store i8 2, ptr %q, !tbaa !11
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_members_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !13
  store i8 2, ptr %q, !tbaa !11
  ret i8 1
}

; Tags under different roots say nothing.
; CHECK-LABEL: @src_roots: pair: proved
define i8 @src_roots(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !12
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_roots(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !12
  ret i8 1
}

; CHECK-LABEL: @src_roots_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_roots_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !15
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_roots_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  store i8 2, ptr %q, !tbaa !15
  ret i8 1
}

; What an immutable tag reads is never written.
; CHECK-LABEL: @src_immutable: pair: proved
define i8 @src_immutable(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !tbaa !16
  store i8 77, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_immutable(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !tbaa !16
  store i8 77, ptr %q
  ret i8 %u
}

; CHECK-LABEL: @src_immutable_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_immutable_wrong(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !tbaa !11
  store i8 77, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_immutable_wrong(ptr %p, ptr %q) {
  %u = load i8, ptr %p, !tbaa !11
  store i8 77, ptr %q
  ret i8 %u
}

@two = constant i8 2

; !tbaa.struct gives tags to the bytes of a copy.
; CHECK-LABEL: @src_fields: pair: unknown
define i8 @src_fields(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @two, i64 1, i1 false), !tbaa.struct !17
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_fields(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @two, i64 1, i1 false), !tbaa.struct !17
  ret i8 1
}

; CHECK-LABEL: @src_fields_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_fields_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @two, i64 1, i1 false), !tbaa.struct !18
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_fields_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !tbaa !11
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @two, i64 1, i1 false), !tbaa.struct !18
  ret i8 1
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"another root"}
!6 = !{!"foreign", !5, i64 0}

!10 = !{!1, !1, i64 0}        ; char
!11 = !{!2, !2, i64 0}        ; int
!12 = !{!3, !3, i64 0}        ; float
!13 = !{!4, !2, i64 0}        ; pair.first
!14 = !{!4, !2, i64 4}        ; pair.second
!15 = !{!6, !6, i64 0}        ; foreign
!16 = !{!2, !2, i64 0, i64 1} ; an int that never changes
!17 = !{i64 0, i64 1, !12}    ; a copy of a float
!18 = !{i64 0, i64 1, !11}    ; a copy of an int
