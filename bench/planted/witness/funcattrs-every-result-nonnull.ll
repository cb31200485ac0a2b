; subject: --passes function-attrs
; The result may be null, and gets `nonnull`.

define ptr @f(i1 %c, ptr %p) {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}
