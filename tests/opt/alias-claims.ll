; What each release prints becomes the markers that the linked LLVM writes.
; DEFINE: %{claims} = ptrfuzz check --analysis aa --analysis memoryssa --emit-claims %s
; DEFINE: %{markers} = grep 'call.*@ptrfuzz' | sed 's/, !ptrfuzz.text.*//'
; RUN: %{claims} | %{markers} > %t
; RUN: FileCheck %s < %t
; RUN: %{claims} --opt opt-15 | %{markers} | diff %t -
; RUN: %{claims} --opt opt-16 | %{markers} | diff %t -
; RUN: %{claims} --opt opt-19 | %{markers} | diff %t -
; RUN: %{claims} --opt opt-22 | %{markers} | diff %t -

; CHECK-DAG: @ptrfuzz.noalias(
; CHECK-DAG: @ptrfuzz.mustalias(
; CHECK-DAG: @ptrfuzz.partialalias({{.*}}, i64 -2)
; CHECK-DAG: @ptrfuzz.partialalias({{.*}}, i64 2)
; CHECK-DAG: @ptrfuzz.nomod(
; CHECK-DAG: @ptrfuzz.clobber(

; aa-eval sorts %a ahead of %p, and %z behind it.
define void @offsets(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  %z = getelementptr i8, ptr %p, i64 4
  %first = load i16, ptr %a
  %whole = load i64, ptr %p
  %again = load i16, ptr %a
  %last = load i8, ptr %z
  store i16 1, ptr %a
  store i64 2, ptr %p
  %after = load i16, ptr %a
  ret void
}

; Only their tags tell the first two stores apart.
define i32 @tags(ptr %p, ptr %q, ptr noalias %own, i8 %c) {
entry:
  store i32 1, ptr %p, !tbaa !0
  store i32 1, ptr %p, !tbaa !1
  store i32 1, ptr %own
  switch i8 %c, label %exit [
    i8 1, label %"odd name"
  ]

"odd name":
  call void @opaque()
  br label %exit

exit:
  %v = load i32, ptr %q, !tbaa !0
  %w = load i32, ptr %own
  ret i32 %v
}

declare void @opaque()

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4}
!3 = !{!"float", !4}
!4 = !{!"root"}

; RUN: ptrfuzz check --analysis aa --analysis memoryssa --opt %S/Inputs/garbling-opt %s \
; RUN:   | FileCheck %s --check-prefix=GARBLED
; GARBLED-DAG: @offsets: aa: unsupported ({{.*}}SureAlias:
; GARBLED-DAG: @offsets: memoryssa: unsupported ({{.*}}MemoryRead(
