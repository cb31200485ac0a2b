; subject: --passes 'loop(loop-interchange)'
; Each store feeds a load one column on and one row back, but the loops are swapped.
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
  %row = add nuw nsw i64 %j, 1
  %p = getelementptr inbounds [8 x i32], ptr %a, i64 %row, i64 %i
  %v = load i32, ptr %p
  %right = add nuw nsw i64 %i, 1
  %q = getelementptr inbounds [8 x i32], ptr %a, i64 %j, i64 %right
  store i32 %v, ptr %q
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp ult i64 %j.next, 3
  br i1 %j.more, label %inner, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 3
  br i1 %i.more, label %outer, label %exit
exit:
  ret void
}
