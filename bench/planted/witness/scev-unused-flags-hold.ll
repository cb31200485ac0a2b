; subject: --analysis aa --aa-pipeline basic-aa,scev-aa
; %i = 127: the nsw of an unused add is applied to %next, so %p and %q are said to lie 256 bytes apart.
define i8 @f(ptr %a, i8 %i) {
  %unused = add nsw i8 %i, 1
  %wide.unused = sext i8 %unused to i64
  %first = getelementptr i8, ptr %a, i64 %wide.unused
  %next = add i8 %i, 1
  %wide.next = sext i8 %next to i64
  %p = getelementptr i8, ptr %a, i64 %wide.next
  %wide = sext i8 %i to i64
  %back = add i64 %wide, -255
  %q = getelementptr i8, ptr %a, i64 %back
  %small = icmp slt i8 %i, 0
  br i1 %small, label %early, label %late
early:
  store i8 2, ptr %first
  store i8 3, ptr %a
  br label %late
late:
  store i8 1, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}
