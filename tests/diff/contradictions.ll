; DEFINE: %{diff} = exits 1 ptrfuzz diff --load-pass-plugin %{plugin} --analysis aa %s
; RUN: %{diff} --aa-pipeline basic-aa --aa-pipeline offset-aa | FileCheck %s
; CHECK:      Newly unsound: 1
; CHECK-NEXT:   @wide: aa: offset-aa: unsound
; CHECK-NEXT:   noalias-overlaps
; CHECK:      Fixed: 0
; CHECK:      Contradictions: 2
; CHECK-NEXT:   @wide: aa: `store i64 0, ptr %p, align 8` and `%v = load i8, ptr %q, align 1`
; CHECK-NEXT:     basic-aa says PartialAlias (off 4): proved
; CHECK-NEXT:     offset-aa says NoAlias: wrong
; CHECK:        @apart: aa:
; CHECK-NEXT:     basic-aa says PartialAlias (off 4): proved
; CHECK-NEXT:     offset-aa says NoAlias: proved
; CHECK-NEXT:     the oracle cannot tell who is wrong

; With no proof to be had, it is the replay of the witness that shows a fix.
; RUN: %{diff} --aa-pipeline offset-aa --aa-pipeline basic-aa --solver-budget 0 | FileCheck %s --check-prefix=FIXED
; FIXED:      Newly unsound: 0
; FIXED:      Fixed: 1
; FIXED-NEXT:   @wide: aa: basic-aa: no longer noalias-overlaps: NoAlias:
; FIXED-NOT:  Not comparable

; A bug that both have is neither.
; RUN: %{diff} --aa-pipeline offset-aa --aa-pipeline offset-aa,basic-aa | FileCheck %s --check-prefix=BOTH
; BOTH:      aa offset-aa 0 1
; BOTH-NEXT: aa offset-aa,basic-aa 0 1
; BOTH:      Newly unsound: 0
; BOTH:      Fixed: 0

; RUN: %{diff} --aa-pipeline basic-aa --aa-pipeline offset-aa --json | FileCheck %s --check-prefix=JSON
; JSON:      "wrong":["offset-aa"]}],{{.*}}"function":"wide","newly_unsound":[{"finding":{"cause":"noalias-overlaps"{{.*}}"subject":"aa","verdict":"unsound"}
; JSON-NEXT: "wrong":[]}],{{.*}}"function":"apart"

define i8 @wide(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  store i64 0, ptr %p, align 8
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @apart(ptr %p, i1 %c) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  br i1 %c, label %write, label %read
write:
  store i64 0, ptr %p, align 8
  ret i8 0
read:
  %v = load i8, ptr %q
  ret i8 %v
}
