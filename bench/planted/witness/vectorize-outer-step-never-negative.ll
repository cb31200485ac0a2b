; subject: --passes loop-vectorize
; %step < 0: the checks are widened to the outer loop as if its rows went upwards, so they pass for rows that overlap.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, ptr %b, i64 %step) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %latch ]
  %row = mul nsw i64 %j, %step
  %to = getelementptr inbounds i32, ptr %a, i64 %row
  %from = getelementptr inbounds i32, ptr %b, i64 %j
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %inner ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr %q
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i.next, 4
  br i1 %more, label %inner, label %latch, !llvm.loop !0
latch:
  %j.next = add nuw nsw i64 %j, 1
  %again = icmp ult i64 %j.next, 2
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = !{!"llvm.loop.vectorize.enable", i1 true}
