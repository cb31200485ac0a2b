; Scalable vectors, and the intrinsics that come with them.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree

; All values of vscale are covered here.
; CHECK-LABEL: @src_all: pair: proved
define void @src_all(ptr %p) vscale_range(1,4) {
  %v = call i64 @llvm.vscale.i64()
  %n = shl i64 %v, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 %n, i1 false)
  ret void
}
define void @tgt_all(ptr %p) vscale_range(1,4) {
  store <vscale x 2 x i8> splat (i8 7), ptr %p, align 1
  ret void
}

; Here they are not.
; CHECK-LABEL: @src_some: pair: tested ({{.*}}Z3 covers only a vscale of 1, 2, 4)
define void @src_some(ptr %p) vscale_range(1,16) {
  %v = call i64 @llvm.vscale.i64()
  %n = shl i64 %v, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 %n, i1 false)
  ret void
}
define void @tgt_some(ptr %p) vscale_range(1,16) {
  store <vscale x 2 x i8> splat (i8 7), ptr %p, align 1
  ret void
}

; It is right only for the least.
; CHECK-LABEL: @src_first: pair: unsound
; CHECK: vscale is 2
define void @src_first(ptr %p) vscale_range(1,16) {
  store i16 1799, ptr %p, align 1
  ret void
}
define void @tgt_first(ptr %p) vscale_range(1,16) {
  store <vscale x 2 x i8> splat (i8 7), ptr %p, align 1
  ret void
}

; A scalable type has its size in a GEP too.
; CHECK-LABEL: @src_step: pair: proved
define ptr @src_step(ptr %p) vscale_range(1,2) {
  %v = call i64 @llvm.vscale.i64()
  %q = getelementptr i16, ptr %p, i64 %v
  ret ptr %q
}
define ptr @tgt_step(ptr %p) vscale_range(1,2) {
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  ret ptr %q
}

; Lanes past the vector length touch nothing.
; CHECK-LABEL: @src_length: pair: {{proved|tested}}
define void @src_length(ptr %p) vscale_range(1,4) {
  store i8 7, ptr %p
  ret void
}
define void @tgt_length(ptr %p) vscale_range(1,4) {
  call void @llvm.vp.store.nxv2i8.p0(<vscale x 2 x i8> splat (i8 7), ptr %p, <vscale x 2 x i1> splat (i1 true), i32 1)
  ret void
}

; CHECK-LABEL: @src_length_wrong: pair: unsound
define void @src_length_wrong(ptr %p) vscale_range(1,4) {
  store i8 7, ptr %p
  ret void
}
define void @tgt_length_wrong(ptr %p) vscale_range(1,4) {
  call void @llvm.vp.store.nxv2i8.p0(<vscale x 2 x i8> splat (i8 7), ptr %p, <vscale x 2 x i1> splat (i1 true), i32 2)
  ret void
}

; Each of these takes one lane out of eight bytes.
; CHECK-LABEL: @src_interleave: pair: {{proved|tested}}
define i8 @src_interleave(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 4
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_interleave(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 4 x i8> @llvm.vector.interleave2.nxv4i8(<vscale x 2 x i8> %a, <vscale x 2 x i8> %b)
  %r = extractelement <vscale x 4 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_deinterleave: pair: {{proved|tested}}
define i8 @src_deinterleave(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 3
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_deinterleave(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %both = call {<vscale x 1 x i8>, <vscale x 1 x i8>} @llvm.vector.deinterleave2.nxv2i8(<vscale x 2 x i8> %a)
  %w = extractvalue {<vscale x 1 x i8>, <vscale x 1 x i8>} %both, 1
  %r = extractelement <vscale x 1 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_extract: pair: {{proved|tested}}
define i8 @src_extract(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 3
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_extract(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 1 x i8> @llvm.vector.extract.nxv1i8.nxv2i8(<vscale x 2 x i8> %a, i64 1)
  %r = extractelement <vscale x 1 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_splice: pair: {{proved|tested}}
define i8 @src_splice(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 4
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_splice(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 2 x i8> @llvm.vector.splice.right.nxv2i8(<vscale x 2 x i8> %a, <vscale x 2 x i8> %b, i32 1)
  %r = extractelement <vscale x 2 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_reverse: pair: {{proved|tested}}
define i8 @src_reverse(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 1
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_reverse(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 2 x i8> @llvm.experimental.vp.reverse.nxv2i8(<vscale x 2 x i8> %a, <vscale x 2 x i1> splat (i1 true), i32 3)
  %r = extractelement <vscale x 2 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_merge: pair: {{proved|tested}}
define i8 @src_merge(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 5
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_merge(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 2 x i8> @llvm.vp.merge.nxv2i8(<vscale x 2 x i1> splat (i1 true), <vscale x 2 x i8> %a, <vscale x 2 x i8> %b, i32 1)
  %r = extractelement <vscale x 2 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_short_splice: pair: {{proved|tested}}
define i8 @src_short_splice(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 4
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_short_splice(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 2 x i8> @llvm.experimental.vp.splice.nxv2i8(<vscale x 2 x i8> %a, <vscale x 2 x i8> %b, i32 -1, <vscale x 2 x i1> splat (i1 true), i32 2, i32 4)
  %r = extractelement <vscale x 2 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_strided: pair: {{proved|tested}}
define i8 @src_strided(ptr %p) vscale_range(2,2) {
  %q = getelementptr i8, ptr %p, i64 3
  %all = load <8 x i8>, ptr %p, align 1
  %r = load i8, ptr %q
  ret i8 %r
}
define i8 @tgt_strided(ptr %p) vscale_range(2,2) {
  %a = load <vscale x 2 x i8>, ptr %p, align 1
  %q = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  %b = load <vscale x 2 x i8>, ptr %q, align 1
  %w = call <vscale x 2 x i8> @llvm.experimental.vp.strided.load.nxv2i8.p0.i64(ptr %p, i64 3, <vscale x 2 x i1> splat (i1 true), i32 2)
  %r = extractelement <vscale x 2 x i8> %w, i64 1
  ret i8 %r
}

; CHECK-LABEL: @src_reduce: pair: {{proved|tested}}
define i8 @src_reduce(i8 %x) vscale_range(2,2) {
  %r = add i8 %x, 21
  ret i8 %r
}
define i8 @tgt_reduce(i8 %x) vscale_range(2,2) {
  %r = call i8 @llvm.vp.reduce.add.nxv2i8(i8 %x, <vscale x 2 x i8> splat (i8 7), <vscale x 2 x i1> splat (i1 true), i32 3)
  ret i8 %r
}
