; subject: --analysis memoryssa
; The store writes what the next iteration loads, but is compared with this iteration's %p.
define i32 @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = shl i64 %i, 2
  %p = getelementptr i8, ptr %a, i64 %offset
  %v = load i32, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 7, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
