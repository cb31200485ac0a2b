; subject: --passes loop-load-elim
; %c = false: the value of a store that does not run is forwarded to the next iteration.
define void @f(ptr noalias %a, ptr noalias %b, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add nuw nsw i64 %i, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %p.next = getelementptr inbounds i32, ptr %a, i64 %next
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %v, ptr %q
  br i1 %c, label %write, label %latch
write:
  store i32 %w, ptr %p.next
  br label %latch
latch:
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
