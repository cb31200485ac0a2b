; subject: --analysis aa --aa-pipeline basic-aa
; %i = %j: both accesses are to one element, but they are said not to alias.
define i32 @f(ptr %a, i64 %i, i64 %j) {
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %a, i64 %j
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}
