; subject: --passes 'loop(loop-reduce)'
; %a lies outside the object: the stores reuse %checked, which is poison, as their base.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, i64 %k, ptr %out) {
entry:
  %checked = getelementptr inbounds i8, ptr %a, i64 %k
  store ptr %checked, ptr %out
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %index = add i64 %i, %k
  %p = getelementptr i8, ptr %a, i64 %index
  store i8 1, ptr %p
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
