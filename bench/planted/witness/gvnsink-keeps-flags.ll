; subject: --passes gvn-sink
; %c = true: the merged address is inbounds, though it was so on the other path only.
define void @f(ptr %a, i64 %i, ptr %out, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %p = getelementptr i32, ptr %a, i64 %i
  store ptr %p, ptr %out
  br label %join
right:
  %q = getelementptr inbounds i32, ptr %a, i64 %i
  store ptr %q, ptr %out
  br label %join
join:
  ret void
}
