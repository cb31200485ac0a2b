; subject: --passes 'gvn<split-backedge-load-pre>'
; The address that PRE builds on the back edge is inbounds, although its base lies outside the object.
define i32 @f(ptr %a, i64 %far, i64 %n) {
entry:
  %base = getelementptr i8, ptr %a, i64 %far
  %start = sub i64 0, %far
  %first = getelementptr i8, ptr %base, i64 %start
  store i32 1, ptr %first
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %base, i64 %i
  %v = load i32, ptr %p
  %next = add i64 %i, 4
  %more = icmp eq i64 %i, %start
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
