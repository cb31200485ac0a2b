; subject: --passes loop-vectorize --llvm-flag=-force-vector-width=4 --llvm-flag=-force-vector-interleave=1
; The two loads become one interleaved load, above the store that the second reads.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %even = shl nuw nsw i64 %i, 1
  %odd = add nuw nsw i64 %even, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %even
  %q = getelementptr inbounds i32, ptr %a, i64 %odd
  %x = load i32, ptr %p
  store i32 7, ptr %q
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  %r = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %sum, ptr %r
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
