; subject: --analysis scev
; Nothing branches on the overflow.

define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 250, %entry ], [ %next, %loop ]
  store i8 %i, ptr %a
  %both = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %i, i8 1)
  %next = extractvalue { i8, i1 } %both, 0
  %more = icmp ne i8 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
