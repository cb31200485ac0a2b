; No check keeps %to and %from apart.
declare void @ptrfuzz.given(...)
declare void @ptrfuzz.independent(...)
@unrelated = global i32 0

define void @copy(ptr %to, ptr %from, i64 %n) {
entry:
  store i32 1, ptr @unrelated
  %long = icmp ugt i64 %n, 1
  call void (...) @ptrfuzz.given(i1 %long)
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
