; subject: --passes loop-distribute
; %b points into %a: the loop is split with no check between its halves.
define void @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %p.next = getelementptr inbounds i32, ptr %a, i64 %next
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  store i32 %w, ptr %p.next
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 7, ptr %q
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 true}
