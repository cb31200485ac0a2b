; The driver must set up a value that lies across two of its words.
; RUN: ptrfuzz check --llc mips --inputs 32 %s | FileCheck %s
; CHECK: @f: llc-mips: tested
target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mips-unknown-linux-gnu"
@g = global [8 x i16] zeroinitializer
define i16 @f(i64 %k, i64 %k1, i64 %k2) {
entry:
  %p = getelementptr i16, ptr @g, i64 %k
  %p1 = getelementptr i8, ptr %p, i64 %k1
  %p2 = getelementptr i8, ptr %p1, i64 -1
  %p3 = getelementptr i16, ptr @g, i64 %k2
  %same = icmp ne ptr %p, %p3
  br i1 %same, label %guarded, label %join1
guarded:
  store i16 18, ptr %p3, align 2, !tbaa !0
  br label %join1
join1:
  %p4 = getelementptr inbounds i8, ptr %p2, i64 -2
  %v = load i16, ptr %p4, align 1, !tbaa !0
  ret i16 %v
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"char", !3, i64 0}
!3 = !{!"root"}
