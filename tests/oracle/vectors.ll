; Each lane has its own poison, and a mask keeps a lane from memory.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; Poison stays in its lane.
; CHECK-LABEL: @src_lane: pair: proved
define i8 @src_lane() {
  ret i8 1
}
define i8 @tgt_lane() {
  %r = extractelement <2 x i8> <i8 1, i8 poison>, i32 0
  ret i8 %r
}

; CHECK-LABEL: @src_lane_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_lane_wrong() {
  ret i8 1
}
define i8 @tgt_lane_wrong() {
  %r = extractelement <2 x i8> <i8 1, i8 poison>, i32 1
  ret i8 %r
}

; An index past the end gives poison.
; CHECK-LABEL: @src_index: pair: proved
define i8 @src_index() {
  ret i8 1
}
define i8 @tgt_index() {
  %r = extractelement <2 x i8> <i8 1, i8 1>, i32 1
  ret i8 %r
}

; CHECK-LABEL: @src_index_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_index_wrong() {
  ret i8 1
}
define i8 @tgt_index_wrong() {
  %r = extractelement <2 x i8> <i8 1, i8 1>, i32 2
  ret i8 %r
}

; A shuffle counts through both operands.
; CHECK-LABEL: @src_shuffle: pair: proved
define <2 x i8> @src_shuffle() {
  ret <2 x i8> <i8 4, i8 1>
}
define <2 x i8> @tgt_shuffle() {
  %r = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 3, i32 0>
  ret <2 x i8> %r
}

; CHECK-LABEL: @src_shuffle_wrong: pair: unsound
; CHECK: cause: result-differs
define <2 x i8> @src_shuffle_wrong() {
  ret <2 x i8> <i8 4, i8 1>
}
define <2 x i8> @tgt_shuffle_wrong() {
  %r = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}

; A reduction takes the poison of every lane.
; CHECK-LABEL: @src_reduce: pair: proved
define i8 @src_reduce() {
  ret i8 -1
}
define i8 @tgt_reduce() {
  %r = call i8 @llvm.vector.reduce.or.v2i8(<2 x i8> <i8 -1, i8 0>)
  ret i8 %r
}

; CHECK-LABEL: @src_reduce_wrong: pair: unsound
; CHECK: cause: new-poison
define i8 @src_reduce_wrong() {
  ret i8 -1
}
define i8 @tgt_reduce_wrong() {
  %r = call i8 @llvm.vector.reduce.or.v2i8(<2 x i8> <i8 -1, i8 poison>)
  ret i8 %r
}

; One lane that divides by zero is UB.
; CHECK-LABEL: @src_divide: pair: proved
define void @src_divide() {
  ret void
}
define void @tgt_divide() {
  %r = udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 1>
  ret void
}

; CHECK-LABEL: @src_divide_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_divide_wrong() {
  ret void
}
define void @tgt_divide_wrong() {
  %r = udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>
  ret void
}

; A lane that is masked off may lie outside the object.
; CHECK-LABEL: @src_masked: pair: proved
define void @src_masked() {
  ret void
}
define void @tgt_masked() {
  %a = alloca i8
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %a, <2 x i1> <i1 true, i1 false>)
  ret void
}

; CHECK-LABEL: @src_masked_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_masked_wrong() {
  ret void
}
define void @tgt_masked_wrong() {
  %a = alloca i8
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %a, <2 x i1> <i1 true, i1 true>)
  ret void
}

; Where the lanes of a scatter meet, the last one wins.
; CHECK-LABEL: @src_scatter: pair: proved
define void @src_scatter(ptr %p) {
  %each = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %each, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter(ptr %p) {
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_scatter_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_scatter_wrong(ptr %p) {
  %each = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %each, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter_wrong(ptr %p) {
  store i8 1, ptr %p
  ret void
}
