; subject: --passes early-cse
; %p + %i leaves its object: the plain address is returned, and now it is the poison one.
define ptr @f(ptr %p, i64 %i, ptr %out) {
  %checked = getelementptr inbounds i8, ptr %p, i64 %i
  store ptr %checked, ptr %out
  %plain = getelementptr i8, ptr %p, i64 %i
  ret ptr %plain
}
