; A pointer that is never accessed may have an empty object. Z3's witness must name it: an input
; pointer that has none is no possible input, and triage could not replay it.
; RUN: exits 1 ptrfuzz check --passes newgvn --inputs 0 %s | FileCheck %s
; CHECK: witness: %a = [[AT:0x[0-9a-f]+]] (m{{[12]}}+{{.*}}), %b = [[AT]] (m{{[12]}}+

define void @f(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %same = icmp eq ptr %a, %b
  br i1 %same, label %exit, label %loop
exit:
  store i8 1, ptr %b
  ret void
}
