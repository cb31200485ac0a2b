; SystemZ does not copy a byval argument at any level. That is confirmed against
; the interpreter, and the reduced program keeps its target.
; RUN: rm -rf %t && exits 1 ptrfuzz triage --no-default-known-bugs --llc s390x --work %t %s \
; RUN:   | FileCheck %s
; CHECK: llc: miscompile: byval, s390
; RUN: cat %t/bugs/*/program.ll %t/bugs/*/bug.json | FileCheck %s --check-prefix=BUG
; BUG: target triple = "s390x-unknown-linux-gnu"
; BUG: on s390x, where `llc -O0` is wrong too, the expected

define i8 @f(ptr %a) {
  call void @callee(ptr byval(i64) align 8 %a)
  %v = load i8, ptr %a
  ret i8 %v
}

define void @callee(ptr byval(i64) align 8 %copy) {
  store i8 77, ptr %copy
  ret void
}
