; A fault in the back end is found, and costs only its own program.
; RUN: env PATH=%S/Inputs/bin:%{path} exits 1 ptrfuzz check --llc mips %s | FileCheck %s
; RUN: ptrfuzz check --llc mips %s | FileCheck %s --check-prefix=STOCK
; STOCK: 5 verdicts: 5 tested

; It is reduced and confirmed like any other.
; RUN: rm -rf %t
; RUN: llvm-extract -S --func=stores --glob=g %s -o %t.ll
; RUN: env PATH=%S/Inputs/bin:%{path} exits 1 ptrfuzz triage --llc mips --work %t %t.ll | FileCheck %s --check-prefix=BUG
; BUG: llc: miscompile
; RUN: grep -r 'on mips, with `llc -O2` for `llc -O0`' %t

@g = internal global i32 0

; CHECK: @returns: llc-mips: unsound
; CHECK: cause: result-differs
; CHECK: the interpreter has `result = 0x4d`
; CHECK: the machine code has `result = 0x4e`
define i32 @returns() {
  ret i32 77
}

; CHECK: @stores: llc-mips: unsound
; CHECK: cause: memory-differs
define void @stores(ptr %p) {
  store i32 77, ptr @g
  store i8 1, ptr %p
  ret void
}

declare void @told(i32)

; CHECK: @calls: llc-mips: unsound
; CHECK: cause: call-differs
define void @calls() {
  call void @told(i32 77)
  ret void
}

; CHECK: @crashes: llc-mips: crash{{.*}}planted
define void @crashes() {
  ret void
}

; CHECK: 5 verdicts: 1 crash, 3 unsound, 1 tested
define i32 @right(i32 %x) {
  ret i32 %x
}
