; Expanding loads, compressing stores, NaN-propagating reductions, and the
; assumption of separate storage.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

; CHECK-LABEL: @src_expand: pair: proved
define i8 @src_expand(ptr %p) {
  %v = call <2 x i8> @llvm.masked.expandload(ptr %p, <2 x i1> <i1 false, i1 true>, <2 x i8> zeroinitializer)
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}
define i8 @tgt_expand(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 0
  %r = load i8, ptr %q
  ret i8 %r
}

; The encoder takes other intrinsics on floats for functions of their operands.
; CHECK-LABEL: @src_expand_floats: pair: proved
define float @src_expand_floats(ptr %p) {
  %v = call <2 x float> @llvm.masked.expandload(ptr %p, <2 x i1> <i1 false, i1 true>, <2 x float> zeroinitializer)
  %r = extractelement <2 x float> %v, i32 1
  ret float %r
}
define float @tgt_expand_floats(ptr %p) {
  %r = load float, ptr %p, align 1
  ret float %r
}

; CHECK-LABEL: @src_compress: pair: proved
define void @src_compress(ptr %p) {
  call void @llvm.masked.compressstore(<2 x i8> <i8 3, i8 7>, ptr %p, <2 x i1> <i1 false, i1 true>)
  ret void
}
define void @tgt_compress(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 0
  store i8 7, ptr %q
  ret void
}

; CHECK-LABEL: @src_maximum: pair: tested
define float @src_maximum(float %x) {
  %v = insertelement <2 x float> splat (float 2.0), float %x, i32 0
  %r = call float @llvm.vector.reduce.fmaximum(<2 x float> %v)
  ret float %r
}
define float @tgt_maximum(float %x) {
  %r = call float @llvm.maximum(float %x, float 2.0)
  ret float %r
}

; CHECK-LABEL: @src_separate: pair: proved
define i8 @src_separate(ptr %p, ptr %q, ptr %other) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_separate(ptr %p, ptr %q, ptr %other) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; CHECK-LABEL: @src_expand_wrong: pair: unsound
define i8 @src_expand_wrong(ptr %p) {
  %v = call <2 x i8> @llvm.masked.expandload(ptr %p, <2 x i1> <i1 false, i1 true>, <2 x i8> zeroinitializer)
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}
define i8 @tgt_expand_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}

; CHECK-LABEL: @src_compress_wrong: pair: unsound
define void @src_compress_wrong(ptr %p) {
  call void @llvm.masked.compressstore(<2 x i8> <i8 3, i8 7>, ptr %p, <2 x i1> <i1 false, i1 true>)
  ret void
}
define void @tgt_compress_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %q
  ret void
}

; CHECK-LABEL: @src_maximum_wrong: pair: unsound
define float @src_maximum_wrong(float %x) {
  %v = insertelement <2 x float> splat (float 2.0), float %x, i32 0
  %r = call float @llvm.vector.reduce.fmaximum(<2 x float> %v)
  ret float %r
}
define float @tgt_maximum_wrong(float %x) {
  %r = call float @llvm.minimum(float %x, float 2.0)
  ret float %r
}

; CHECK-LABEL: @src_separate_wrong: pair: unsound
define i8 @src_separate_wrong(ptr %p, ptr %q, ptr %other) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %other) ]
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_separate_wrong(ptr %p, ptr %q, ptr %other) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}
