; Z3 must come back from these.
; RUN: ptrfuzz check --passes loop-vectorize --llvm-flag=-force-vector-width=16 --llvm-flag=-force-vector-interleave=2 --unroll 2 --inputs 4 --solver-budget 60000 %s | FileCheck %s
; RUN: ptrfuzz check --addresses mappable --analysis aa --aa-pipeline globals-aa %S/Inputs/nested-anchors.ll | FileCheck %s --check-prefix=ANCHORS
; ANCHORS: aa: proved

; Its formula has more shared parts than a new solver's simplifier has room for.
; CHECK: @f: loop-vectorize: {{tested|unknown}}
; CHECK-NOT: failure
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(i64 %n, ptr %a, ptr %b, ptr %c, ptr %d) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %acc = phi i8 [ %acc.next, %loop ], [ 0, %entry ]
  %p = getelementptr nusw i8, ptr %a, i64 %iv
  %v = load i8, ptr %p, align 1
  %p1 = getelementptr nusw i8, ptr %c, i64 %iv
  %v2 = load i8, ptr %p1, align 1
  %p3 = getelementptr nuw i8, ptr %d, i64 %iv
  %w = add i8 %v2, 92
  store i8 %w, ptr %p3, align 1
  %iv.next = add nsw i64 %iv, 1
  %more = icmp ne i64 %iv.next, %n
  %acc.next = add i8 %acc, %v
  store i8 %acc.next, ptr %b, align 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
