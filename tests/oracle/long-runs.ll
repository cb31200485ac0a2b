; Long runs share --max-steps, so that a slow function does not take it once for
; each input.
; RUN: ptrfuzz check --solver-budget 0 --max-steps 200000 %s | FileCheck %s

; CHECK: @src_long: pair: tested ({{[1-9]}} runs)
define void @src_long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 20000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_long() {
  ret void
}

; CHECK: @src_endless: pair: unknown {{.*}} --max-steps
define void @src_endless() {
entry:
  br label %loop
loop:
  br label %loop
}
define void @tgt_endless() {
  ret void
}
