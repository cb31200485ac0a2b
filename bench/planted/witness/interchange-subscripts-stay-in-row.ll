; subject: --passes 'loop(loop-interchange)'
; %i runs past the end of a row, so two iterations store to one element, and the interchange swaps them.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %p = getelementptr inbounds [32 x i64], ptr %a, i64 %j, i64 %i
  store i64 %i, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ne i64 %j.next, 2
  br i1 %more, label %inner, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %i.next, 34
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
