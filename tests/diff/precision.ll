; Changes in precision name their accesses, and are no finding.
; RUN: ptrfuzz diff --aa-pipeline basic-aa --aa-pipeline tbaa %s | FileCheck %s
; CHECK:      subject side crash unsound unknown unsupported tested bounded proved no-claim
; CHECK:      gvn basic-aa 0 0 0 0 0 0 1 1
; CHECK-NEXT: gvn tbaa 0 0 0 0 0 0 0 2
; CHECK:      The baseline is basic-aa.
; CHECK:      Newly unsound: 0
; CHECK:      Fixed: 0
; CHECK:      Changed in precision:
; CHECK:      @reload: aa: tbaa: alias weaker: `store i32 1, ptr %p, align 4` and `store i32 2, ptr %t1, align 4`: NoAlias -> MayAlias
; CHECK:      @reload: gvn: tbaa: load weaker: `%t2 = load i32, ptr %p, align 4`: eliminated -> kept
; CHECK:      @copy: laa: tbaa: check added: `%v = load i32, ptr %p, align 4` and `store i32 %v, ptr %q, align 4`: not checked -> checked
; CHECK-NOT:  Contradictions

; Each side is held against the first.
; RUN: cat %s | ptrfuzz diff --json --analysis laa --aa-pipeline tbaa --aa-pipeline scoped-noalias-aa --aa-pipeline basic-aa - | FileCheck %s --check-prefix=JSON
; JSON:      {"file":"-","function":"reload","sides":[{"side":"tbaa","verdict":"no-claim"},
; JSON-NEXT: "function":"copy","precision":[{"about":"{{[^"]*}}","after":"not checked","before":"checked","change":"removed","kind":"check","side":"basic-aa"}],

define i32 @reload(ptr %p) {
  store i32 1, ptr %p
  %1 = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %1
  %2 = load i32, ptr %p
  ret i32 %2
}

define void @copy(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %from, i64 %i
  %q = getelementptr inbounds i32, ptr %to, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
