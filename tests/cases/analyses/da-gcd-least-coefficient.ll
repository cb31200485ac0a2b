; subject: --analysis da
; unsound-on: 15 16 19 22
; witness: any
; confirmed: by reading the output
;
; The GCD test takes the absolute value of the least coefficient, in sibling loops.
define void @f(ptr %a) {
entry:
  br label %first
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %at = mul nsw i64 %i, 6
  %p = getelementptr i8, ptr %a, i64 %at
  store i8 1, ptr %p
  %i.next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %i.next, 3
  br i1 %more, label %first, label %second
second:
  %j = phi i64 [ 0, %first ], [ %j.next, %latch ]
  %far = phi i64 [ 6, %first ], [ %far.next, %latch ]
  %start = icmp eq i64 %j, 0
  br i1 %start, label %store, label %latch
store:
  %q = getelementptr i8, ptr %a, i64 %far
  store i8 2, ptr %q
  br label %latch
latch:
  %far.next = add nsw i64 %far, -9223372036854775808
  %j.next = add nuw nsw i64 %j, 1
  %again = icmp ne i64 %j.next, 2
  br i1 %again, label %second, label %exit
exit:
  ret void
}
