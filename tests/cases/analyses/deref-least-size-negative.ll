; subject: --analysis deref
; unsound-on: 22
; witness: %c = true
; confirmed: by reading the output
;
; One arm lies past its object, and its negative size is taken for the least.
define ptr @f(i1 %c) {
  %local = alloca [4 x i8]
  %past = getelementptr i8, ptr %local, i64 6
  %p = select i1 %c, ptr %local, ptr %past
  ret ptr %p
}
