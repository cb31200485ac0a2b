; Acts that are UB. The original excuses the new code only on the inputs where
; it has UB itself.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

@constant = constant i8 1
@variable = global i8 1

; A division by zero in the original excuses anything.
; CHECK-LABEL: @src_excuse: pair: proved
define i8 @src_excuse(i1 %c) {
  %d = select i1 %c, i8 1, i8 0
  %r = udiv i8 6, %d
  ret i8 %r
}
define i8 @tgt_excuse(i1 %c) {
  ret i8 6
}

; CHECK-LABEL: @src_excuse_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_excuse_wrong(i1 %c) {
  %d = select i1 %c, i8 1, i8 2
  %r = udiv i8 6, %d
  ret i8 %r
}
define i8 @tgt_excuse_wrong(i1 %c) {
  ret i8 6
}

; The least value divided by -1 is UB.
; CHECK-LABEL: @src_overflow: pair: proved
define void @src_overflow() {
  ret void
}
define void @tgt_overflow() {
  %r = srem i8 -127, -1
  ret void
}

; CHECK-LABEL: @src_overflow_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_overflow_wrong() {
  ret void
}
define void @tgt_overflow_wrong() {
  %r = srem i8 -128, -1
  ret void
}

; Reaching unreachable is UB.
; CHECK-LABEL: @src_unreachable: pair: proved
define void @src_unreachable() {
  ret void
}
define void @tgt_unreachable() {
  br i1 false, label %never, label %exit
never:
  unreachable
exit:
  ret void
}

; CHECK-LABEL: @src_unreachable_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_unreachable_wrong() {
  ret void
}
define void @tgt_unreachable_wrong() {
  br i1 true, label %never, label %exit
never:
  unreachable
exit:
  ret void
}

; A false assumption is UB.
; CHECK-LABEL: @src_assume: pair: proved
define void @src_assume(i8 noundef range(i8 3, 4) %x) {
  ret void
}
define void @tgt_assume(i8 noundef range(i8 3, 4) %x) {
  %c = icmp ule i8 %x, 3
  call void @llvm.assume(i1 %c)
  ret void
}

; CHECK-LABEL: @src_assume_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_assume_wrong(i8 noundef range(i8 3, 4) %x) {
  ret void
}
define void @tgt_assume_wrong(i8 noundef range(i8 3, 4) %x) {
  %c = icmp ult i8 %x, 3
  call void @llvm.assume(i1 %c)
  ret void
}

; An access must end inside its object.
; CHECK-LABEL: @src_bounds: pair: proved
define void @src_bounds() {
  ret void
}
define void @tgt_bounds() {
  %a = alloca i32
  %p = getelementptr i8, ptr %a, i64 2
  store i16 0, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @src_bounds_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_bounds_wrong() {
  ret void
}
define void @tgt_bounds_wrong() {
  %a = alloca i32
  %p = getelementptr i8, ptr %a, i64 3
  store i16 0, ptr %p, align 1
  ret void
}

; An access must have the alignment that it states.
; CHECK-LABEL: @src_aligned: pair: proved
define void @src_aligned() {
  ret void
}
define void @tgt_aligned() {
  %a = alloca i64, align 8
  %p = getelementptr i8, ptr %a, i64 2
  store i32 0, ptr %p, align 2
  ret void
}

; CHECK-LABEL: @src_aligned_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_aligned_wrong() {
  ret void
}
define void @tgt_aligned_wrong() {
  %a = alloca i64, align 8
  %p = getelementptr i8, ptr %a, i64 2
  store i32 0, ptr %p, align 4
  ret void
}

; A store to a constant is UB, even of the value that it has.
; CHECK-LABEL: @src_constant: pair: proved
define void @src_constant() {
  ret void
}
define void @tgt_constant() {
  %v = load i8, ptr @variable
  store i8 %v, ptr @variable
  ret void
}

; CHECK-LABEL: @src_constant_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_constant_wrong() {
  ret void
}
define void @tgt_constant_wrong() {
  %v = load i8, ptr @constant
  store i8 %v, ptr @constant
  ret void
}

; A store after the end of a lifetime is UB; a load is only poison.
; CHECK-LABEL: @src_lifetime: pair: proved
define void @src_lifetime() {
  ret void
}
define void @tgt_lifetime() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i8, ptr %a
  ret void
}

; CHECK-LABEL: @src_lifetime_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_lifetime_wrong() {
  ret void
}
define void @tgt_lifetime_wrong() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  store i8 0, ptr %a
  ret void
}

; The operands of memcpy may not overlap in part.
; CHECK-LABEL: @src_overlap: pair: proved
define void @src_overlap() {
  ret void
}
define void @tgt_overlap() {
  %a = alloca i64
  %b = getelementptr i8, ptr %a, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @src_overlap_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_overlap_wrong() {
  ret void
}
define void @tgt_overlap_wrong() {
  %a = alloca i64
  %b = getelementptr i8, ptr %a, i64 3
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false)
  ret void
}
