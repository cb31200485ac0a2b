; What alias analysis and MemorySSA say becomes markers, and is proved.
; RUN: ptrfuzz check --analysis aa --emit-claims %s | FileCheck %s --check-prefix=AA
; RUN: ptrfuzz check --analysis memoryssa --emit-claims %s | FileCheck %s --check-prefix=SSA
; RUN: ptrfuzz check --analysis aa --analysis memoryssa %s | FileCheck %s
; RUN: ptrfuzz check --analysis aa --aa-pipeline tbaa %s | FileCheck %s --check-prefix=NONE

; CHECK: @f: aa: proved
; CHECK: @f: memoryssa: proved
; NONE: @f: aa: no-claim

; AA-DAG: @ptrfuzz.noalias(
; AA-DAG: @ptrfuzz.mustalias(
; AA-DAG: @ptrfuzz.partialalias(i32 {{[0-9]}}, i32 {{[0-9]}}, i64 -2)
; AA-DAG: @ptrfuzz.nomod(

; SSA:      store i32 1
; SSA-NEXT: @ptrfuzz.point(i32 0)
; SSA:      @ptrfuzz.site(i32 0)
; SSA-NEXT: %v = load

define i16 @f(ptr noalias %a, ptr %b) {
  store i32 1, ptr %a
  store i32 2, ptr %b
  call void @opaque()
  %p = getelementptr i8, ptr %a, i64 2
  %v = load i16, ptr %p
  store i16 %v, ptr %p
  ret i16 %v
}

declare void @opaque()
