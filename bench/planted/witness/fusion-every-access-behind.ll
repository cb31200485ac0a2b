; subject: --passes loop-fusion
; The second loop loads an element that the first stores one iteration later, but they are fused.
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp ult i64 %i.next, 4
  br i1 %i.more, label %first, label %between
between:
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %j.next = add nuw nsw i64 %j, 1
  %q = getelementptr inbounds i32, ptr %a, i64 %j.next
  %v = load i32, ptr %q
  %r = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 %v, ptr %r
  %j.more = icmp ult i64 %j.next, 4
  br i1 %j.more, label %second, label %exit
exit:
  ret void
}
