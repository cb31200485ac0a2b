; subject: --passes 'polly-custom<opt-isl;codegen>' --llvm-flag=-polly-process-unprofitable
; %k = 127: the sum in the condition wraps, but the new loop bounds assume that it does not.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, i8 %k) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %sum = add i8 %i, %k
  %positive = icmp sgt i8 %sum, 0
  br i1 %positive, label %write, label %latch
write:
  %p = getelementptr inbounds i8, ptr %a, i8 %i
  store i8 1, ptr %p
  br label %latch
latch:
  %next = add nsw i8 %i, 1
  %more = icmp slt i8 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
