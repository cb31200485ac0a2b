; subject: --passes loop-fusion
; The load between the loops is hoisted above the first, which writes what it reads.
define void @f(ptr noalias %a, ptr noalias %b) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %i.next, 4
  br i1 %more, label %first, label %between
between:
  %v = load i32, ptr %a
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %q = getelementptr inbounds i32, ptr %b, i64 %j
  store i32 %v, ptr %q
  %j.next = add nuw nsw i64 %j, 1
  %again = icmp ne i64 %j.next, 4
  br i1 %again, label %second, label %exit
exit:
  ret void
}
