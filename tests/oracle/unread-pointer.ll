; Z3 is free to choose a pointer in memory that is overwritten before it is read.
; The witness must still be a possible input, or triage would not replay it.
; RUN: exits 1 ptrfuzz check --passes gvn --inputs 0 %s | FileCheck %s
; CHECK:     gvn: unsound
; CHECK-NOT: (m{{[0-9]+}}-

define i32 @f(ptr noalias dereferenceable(4096) %a, ptr dereferenceable(256) %b, i32 %x) {
entry:
  %w = add nuw nsw i32 %x, 75
  %vec = insertelement <4 x i32> <i32 14, i32 78, i32 83, i32 85>, i32 %w, i64 3
  store <4 x i32> %vec, ptr %b, align 1
  %v = load ptr, ptr %b, align 1
  %same = icmp eq ptr %v, %a
  br i1 %same, label %guarded, label %join

guarded:
  store ptr %a, ptr %b, align 1
  store <4 x i32> <i32 86, i32 87, i32 71, i32 43>, ptr %b, align 1
  %p = getelementptr nuw <4 x i32>, ptr %b, i64 4
  store <4 x i32> <i32 97, i32 72, i32 61, i32 87>, ptr %p, align 1
  br label %join

join:
  %v1 = load <4 x i32>, ptr %b, align 1
  %lane = extractelement <4 x i32> %v1, i64 3
  %v2 = load <4 x i32>, ptr %a, align 1
  %lane3 = extractelement <4 x i32> %v2, i64 2
  %sum = add i32 %lane, %lane3
  ret i32 %sum
}
