; A verdict of `tested` needs a run through what has changed, and says how much of it ran.
; RUN: ptrfuzz check --solver-budget 0 %s | FileCheck %s
; RUN: ptrfuzz check --solver-budget 0 --json %s | FileCheck %s --check-prefix=JSON

; No square is 2 modulo 4.
; CHECK: @src_never: pair: unknown ({{[0-9]+}} runs, of which none reached what is to be judged)
; JSON: "blocks":1,"blocks_run":0
define i32 @src_never(i32 %x) {
entry:
  %square = mul i32 %x, %x
  %low = and i32 %square, 3
  %two = icmp eq i32 %low, 2
  br i1 %two, label %then, label %else
then:
  ret i32 1
else:
  ret i32 0
}
define i32 @tgt_never(i32 %x) {
entry:
  %square = mul i32 %x, %x
  %low = and i32 %square, 3
  %two = icmp eq i32 %low, 2
  br i1 %two, label %then, label %else
then:
  ret i32 2
else:
  ret i32 0
}

; CHECK: @src_partly: pair: tested ({{[0-9]+}} runs, through 1 of the 2 blocks that are to be judged; they leave out inline assembly)
define i32 @src_partly(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  call void asm sideeffect "nop", ""()
  ret i32 %x
else:
  ret i32 %x
}
define i32 @tgt_partly(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  call void asm sideeffect "nop", ""()
  %y = add i32 %x, 0
  ret i32 %y
else:
  %z = add i32 %x, 0
  ret i32 %z
}
