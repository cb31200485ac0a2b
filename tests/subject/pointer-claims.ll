; What is known of pointers becomes markers. An opt answers only some questions.
; RUN: ptrfuzz check --analysis deref --emit-claims %s | FileCheck %s --check-prefixes=CHECK,LINKED
; RUN: ptrfuzz check --analysis deref --emit-claims --opt opt-22 %s \
; RUN:   | FileCheck %s --implicit-check-not=ptrfuzz.at --implicit-check-not=ptrfuzz.answer
; RUN: ptrfuzz check --analysis deref --emit-claims --opt opt-15 %s | FileCheck %s
; RUN: ptrfuzz check --analysis deref --opt opt-22 %s | FileCheck %s --check-prefix=PART
; RUN: ptrfuzz check --analysis deref --strict %s
; PART: @f: deref: tested ({{.*}}opt does not print underlying objects

; CHECK-DAG: !"extent of %a: 16 bytes can be loaded"
; CHECK-DAG: !"alignment of %a: 8"
; CHECK-DAG: !"nullness of %a: it is not null"
; CHECK-DAG: !"size of %p: 4 bytes are left in its object"
; LINKED-DAG: !"object of %p: %local"
; LINKED-DAG: !"captures of %local: none before `ret void`"
; LINKED-DAG: !"loop-extent of %v: it can be loaded in every iteration"
; LINKED-DAG: !"safe-extent of %b: 2 bytes can be loaded"
define void @f(ptr dereferenceable(16) align 8 %a, ptr %b, i1 %c) {
entry:
  %local = alloca [8 x i8]
  %p = getelementptr i8, ptr %local, i64 4
  store i16 1, ptr %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %q = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %q
  store i32 %v, ptr %p, align 1
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
