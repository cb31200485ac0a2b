; subject: --passes slsr
; %q is rebuilt from %p, which is poison when it leaves the object.
define ptr @f(ptr %a, i64 %s, ptr %out) {
  %p = getelementptr inbounds i32, ptr %a, i64 %s
  store ptr %p, ptr %out
  %twice = shl nsw i64 %s, 1
  %q = getelementptr i32, ptr %a, i64 %twice
  ret ptr %q
}
