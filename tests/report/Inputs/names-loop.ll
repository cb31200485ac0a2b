define void @f(ptr %"{{</script>\FF ``` [[RUN: EOF", ptr %dst, i64 %n, i64 %lim) {
entry:
  %far = getelementptr i8, ptr %"{{</script>\FF ``` [[RUN: EOF", i64 -1152921504606846976
  br label %"\FF\1B$(touch injected)"
"\FF\1B$(touch injected)":
  %i = phi i64 [ 0, %entry ], [ %i.next, %"\FF\1B$(touch injected)" ]
  %near = icmp ult i64 %i, %lim
  %base = select i1 %near, ptr %"{{</script>\FF ``` [[RUN: EOF", ptr %far
  %p = getelementptr i8, ptr %base, i64 %i
  %v = load i8, ptr %p, align 1
  %w = add i8 %v, 3
  %q = getelementptr inbounds i8, ptr %dst, i64 %i
  store i8 %w, ptr %q, align 1
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %"\FF\1B$(touch injected)"
exit:
  ret void
}
