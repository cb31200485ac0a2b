; subject: --passes 'loop(loop-unroll-and-jam)' --llvm-flag=-allow-unroll-and-jam --llvm-flag=-unroll-and-jam-count=2
; %b points into %a: two plain parameters are taken to be independent, and the next row is read before this one is stored.
define void @f(ptr %a, ptr %b) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ 1, %outer ], [ %sum.next, %inner ]
  %q = getelementptr inbounds i32, ptr %b, i64 %j
  %v = load i32, ptr %q
  %sum.next = add i32 %sum, %v
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ne i64 %j.next, 2
  br i1 %more, label %inner, label %latch
latch:
  %total = phi i32 [ %sum.next, %inner ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %total, ptr %p
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %i.next, 4
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
