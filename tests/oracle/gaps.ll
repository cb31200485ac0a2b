; A wide load may span what it must not read, if it drops those lanes.
; RUN: exits 1 ptrfuzz check --cross-check --inputs 400 %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree

; CHECK-LABEL: @src_dropped: pair: {{unknown|tested|proved}}
define i8 @src_dropped(ptr noalias dereferenceable(2) %p, ptr %q) {
  store i8 1, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_dropped(ptr noalias dereferenceable(2) %p, ptr %q) {
  store i8 1, ptr %q
  %both = load <2 x i8>, ptr %p, align 1
  %v = extractelement <2 x i8> %both, i32 0
  ret i8 %v
}

; CHECK-LABEL: @src_kept: pair: unsound
; CHECK: cause: promise-broken
define i8 @src_kept(ptr noalias dereferenceable(2) %p, ptr %q) {
  store i8 1, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_kept(ptr noalias dereferenceable(2) %p, ptr %q) {
  store i8 1, ptr %q
  %both = load <2 x i8>, ptr %p, align 1
  %v = extractelement <2 x i8> %both, i32 0
  %gap = extractelement <2 x i8> %both, i32 1
  %zero = and i8 %gap, 0
  %r = or i8 %v, %zero
  ret i8 %r
}
