; What the original leaves open of an object's size and place, and what it does not.
; RUN: exits 1 ptrfuzz check %s 2>&1 | FileCheck %s

; Any bound on the true size will do.
; CHECK-LABEL: @src_upper: pair: tested
define i64 @src_upper() {
  %a = alloca [8 x i8]
  %p = getelementptr i8, ptr %a, i64 2
  %s = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %s
}
define i64 @tgt_upper() {
  ret i64 7
}

; CHECK-LABEL: @src_upper_wrong: pair: unsound
define i64 @src_upper_wrong() {
  %a = alloca [8 x i8]
  %p = getelementptr i8, ptr %a, i64 2
  %s = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %s
}
define i64 @tgt_upper_wrong() {
  ret i64 5
}

; CHECK-LABEL: @src_lower: pair: tested
define i64 @src_lower() {
  %a = alloca [8 x i8]
  %p = getelementptr i8, ptr %a, i64 2
  %s = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  ret i64 %s
}
define i64 @tgt_lower() {
  ret i64 6
}

; CHECK-LABEL: @src_lower_wrong: pair: unsound
define i64 @src_lower_wrong() {
  %a = alloca [8 x i8]
  %p = getelementptr i8, ptr %a, i64 2
  %s = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  ret i64 %s
}
define i64 @tgt_lower_wrong() {
  ret i64 7
}

; The local may lie where the load is misaligned, so the original has UB.
; CHECK-LABEL: @src_chance: pair: {{unknown|proved}}
define void @src_chance() {
  %a = alloca [32 x i8], align 1
  %p = getelementptr i8, ptr %a, i64 1
  store i16 1, ptr %p, align 2
  ret void
}
define void @tgt_chance() {
  %a = alloca [32 x i8], align 8
  %p = getelementptr i8, ptr %a, i64 1
  store i16 1, ptr %p, align 2
  ret void
}

; A call must say `byval` as its callee does.
; CHECK-LABEL: @src_one_sided: pair: unknown
define i8 @src_one_sided(ptr %p) {
  %r = call i8 @by_value(ptr %p)
  ret i8 %r
}
define i8 @tgt_one_sided(ptr %p) {
  ret i8 3
}

define internal i8 @by_value(ptr byval(i8) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

; The callee keeps the provenance alone, and so does the function.
; CHECK-LABEL: @src_lent: pair: {{tested|unknown}}
define void @src_lent(ptr %p) {
  call void @keep(ptr captures(provenance) %p)
  ret void
}
define void @tgt_lent(ptr captures(provenance) %p) {
  call void @keep(ptr captures(provenance) %p)
  ret void
}

declare void @keep(ptr)
