; A call to a function with a body runs that body, under the promises of both.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; The body may take the place of the call.
; CHECK-LABEL: @src_inlined: pair: tested
define void @src_inlined(ptr %p) {
  call void @set(ptr %p)
  ret void
}
define void @tgt_inlined(ptr %p) {
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_inlined_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_inlined_wrong(ptr %p) {
  call void @set(ptr %p)
  ret void
}
define void @tgt_inlined_wrong(ptr %p) {
  store i8 3, ptr %p
  ret void
}

; A byval callee writes only its own copy.
; CHECK-LABEL: @src_byval: pair: tested
define void @src_byval(ptr %p) {
  call void @set_copy(ptr byval(i8) %p)
  ret void
}
define void @tgt_byval(ptr %p) {
  ret void
}

; CHECK-LABEL: @src_byval_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_byval_wrong(ptr %p) {
  call void @set(ptr %p)
  ret void
}
define void @tgt_byval_wrong(ptr %p) {
  ret void
}

; noalias may stand on the call alone.
; CHECK-LABEL: @src_noalias: pair: tested
define i8 @src_noalias(ptr %p, ptr %q) {
  %v = call i8 @set_both(ptr noalias %p, ptr %q)
  ret i8 %v
}
define i8 @tgt_noalias(ptr %p, ptr %q) {
  %v = call i8 @set_both(ptr %p, ptr %q)
  ret i8 1
}

; CHECK-LABEL: @src_noalias_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_noalias_wrong(ptr %p, ptr %q) {
  %v = call i8 @set_both(ptr %p, ptr %q)
  ret i8 %v
}
define i8 @tgt_noalias_wrong(ptr %p, ptr %q) {
  %v = call i8 @set_both(ptr %p, ptr %q)
  ret i8 1
}

; A scope that a pass adds to a callee ends with each call.
; CHECK-LABEL: @src_twice: pair: tested
define void @src_twice(ptr noalias %p, ptr noalias %q) {
  store i8 2, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @tgt_twice(ptr noalias %p, ptr noalias %q) {
  call void @set_apart(ptr %p, ptr %q)
  call void @set_apart(ptr %q, ptr %p)
  ret void
}

; CHECK-LABEL: @src_twice_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_twice_wrong(ptr noalias %p, ptr noalias %q) {
  store i8 1, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @tgt_twice_wrong(ptr noalias %p, ptr noalias %q) {
  call void @set_apart(ptr %p, ptr %q)
  call void @set_apart(ptr %q, ptr %q)
  ret void
}

; readonly may stand on the call alone.
; CHECK-LABEL: @src_readonly: pair: tested
define void @src_readonly(i1 %c, ptr %p) {
  br i1 %c, label %then, label %exit
then:
  call void @set(ptr readonly %p)
  br label %exit
exit:
  ret void
}
define void @tgt_readonly(i1 %c, ptr %p) {
  ret void
}

; CHECK-LABEL: @src_readonly_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_readonly_wrong(i1 %c, ptr %p) {
  br i1 %c, label %then, label %exit
then:
  call void @set(ptr %p)
  br label %exit
exit:
  ret void
}
define void @tgt_readonly_wrong(i1 %c, ptr %p) {
  ret void
}

; The scopes of a call cover the accesses of its callee.
; CHECK-LABEL: @src_scope: pair: tested
define i8 @src_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  call void @set(ptr %q), !noalias !2
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_scope(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  call void @set(ptr %q), !noalias !2
  ret i8 1
}

; CHECK-LABEL: @src_scope_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_scope_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  call void @set(ptr %q)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_scope_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  call void @set(ptr %q)
  ret i8 1
}

define void @set(ptr %p) {
  store i8 2, ptr %p
  ret void
}

define i8 @set_both(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}

define void @set_apart(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  store i8 2, ptr %q, !noalias !2
  ret void
}

define void @set_copy(ptr byval(i8) %p) {
  store i8 2, ptr %p
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
