; subject: --analysis laa
; The loop leaves early, and the end of a range wraps at the largest trip count.
define void @f(ptr dereferenceable(64) %a, ptr dereferenceable(64) %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %v, ptr %q
  %stop = icmp eq i32 %v, 0
  br i1 %stop, label %exit, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 4611686018427387904
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
