; The scopes that versioning gives an inner loop have no declaration, so they
; also speak of two rows, which no check has compared. The oracle says so, and
; a native run agrees with it.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: ptrfuzz triage --quick --passes loop-versioning f.ll | FileCheck %s
; CHECK: known: loop-versioning: miscompile: nested-loops

; DEFINE: %{rest} = loop(loop-unroll-full),loop(loop-unroll-full),instcombine<no-verify-fixpoint>,simplifycfg,gvn
; DEFINE: %{run} = -unroll-threshold=5000 f.ll -o out.bc && clang -w main.c out.bc && ./a.out
; RUN: opt '-passes=function(%{rest})' %{run} | grep -x 7
; RUN: opt '-passes=function(loop-versioning,%{rest})' %{run} | grep -x 1

;--- f.ll
define void @f(ptr %b, ptr dereferenceable(128) %a2) {
entry:
  store i8 1, ptr %a2
  %a1 = getelementptr inbounds nuw i8, ptr %b, i64 64
  %out = getelementptr inbounds nuw i8, ptr %a2, i64 64
  br label %outer
outer:
  %r = phi i64 [0, %entry], [%r1, %latch]
  %src = phi ptr [%b, %entry], [%a2, %latch]
  %dst = phi ptr [%a1, %entry], [%out, %latch]
  br label %loop
loop:
  %i = phi i64 [0, %outer], [%i1, %loop]
  %p = getelementptr inbounds i8, ptr %src, i64 %i
  %q = getelementptr inbounds i8, ptr %dst, i64 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %q
  %i1 = add nuw nsw i64 %i, 1
  %c = icmp ult i64 %i1, 2
  br i1 %c, label %loop, label %latch
latch:
  %r1 = add i64 %r, 1
  %d = icmp ult i64 %r1, 2
  br i1 %d, label %outer, label %exit
exit:
  ret void
}
;--- main.c
#include <stdio.h>
void f(char *, char *);
char m[256] = {7};
int main(void) {
  f(m, m + 64);
  printf("%d\n", m[128]);
}
