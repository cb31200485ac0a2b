; Each function meets each subject.
; RUN: ptrfuzz check --strict %s | FileCheck %s
; CHECK:      check.ll: @forward: laa: no-claim
; CHECK-NEXT: check.ll: @forward: gvn: {{proved|bounded|tested}}
; CHECK-NEXT: check.ll: @0: laa: no-claim
; CHECK-NEXT: check.ll: @0: gvn: no-claim
; CHECK-NEXT: check.ll: @"two\0Alines\FF": laa: no-claim
; CHECK-NEXT: check.ll: @"two\0Alines\FF": gvn: no-claim
; CHECK-NEXT: 6 verdicts: 1 {{proved|bounded|tested}}, 5 no-claim

; RUN: ptrfuzz check --json --passes gvn --passes dse %s | FileCheck %s --check-prefix=JSON --implicit-check-not=verdicts
; JSON:      {{^}}{{[{].*}}"file":"{{.*}}check.ll","function":"forward",{{.*}}"subject":"gvn","verdict":"{{proved|bounded|tested}}"}{{$}}
; JSON-NEXT: "function":"forward",{{.*}}"subject":"dse"

; The options reach the subject and the oracle.
; RUN: ptrfuzz check --passes gvn --aa-pipeline tbaa %s | FileCheck %s -DVERDICT=no-claim --check-prefix=GVN
; RUN: ptrfuzz check --passes gvn --llvm-flag=-enable-gvn-memdep=0 %s | FileCheck %s -DVERDICT=no-claim --check-prefix=GVN
; RUN: ptrfuzz check --passes gvn --solver-budget 0 %s | FileCheck %s -DVERDICT=tested --check-prefix=GVN
; GVN: @forward: gvn: [[VERDICT]]

; Only --strict fails on what was not decided.
; RUN: ptrfuzz check %S/Inputs/assembly.ll | FileCheck %s -DVERDICT=unsupported --check-prefix=GVN
; RUN: exits 1 ptrfuzz check --strict %S/Inputs/assembly.ll

define i32 @forward(ptr noalias %p, ptr noalias %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define void @0() {
  ret void
}

define void @"two\0Alines\FF"() {
  ret void
}
