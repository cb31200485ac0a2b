; What is not modelled is refused by name, on either side of a pair.
; RUN: ptrfuzz check %s | FileCheck %s

; CHECK: @src_assembly: pair: unsupported ({{.*}}inline assembly)
define void @src_assembly(ptr %p) {
  call void asm "", ""()
  ret void
}
define void @tgt_assembly(ptr %p) {
  ret void
}

; CHECK: @src_scalable: pair: unsupported ({{.*}}the type <vscale x 2 x i8>)
define void @src_scalable(<vscale x 2 x i8> %v) {
  ret void
}
define void @tgt_scalable(<vscale x 2 x i8> %v) {
  ret void
}

; CHECK: @src_huge: pair: unsupported ({{.*}}a value of more than 4096 scalars)
define void @src_huge(ptr %p) {
  %v = load [4097 x i8], ptr %p
  ret void
}
define void @tgt_huge(ptr %p) {
  ret void
}

; CHECK: @src_intrinsic: pair: unsupported ({{.*}}a call to @llvm.readcyclecounter)
define void @src_intrinsic(ptr %p) {
  %v = call i64 @llvm.readcyclecounter()
  ret void
}
define void @tgt_intrinsic(ptr %p) {
  ret void
}

; CHECK: @src_library: pair: unsupported ({{.*}}a call to @fclose)
define void @src_library(ptr %p) {
  %v = call i32 @fclose(ptr %p)
  ret void
}
define void @tgt_library(ptr %p) {
  ret void
}

; CHECK: @src_instruction: pair: unsupported ({{.*}}the instruction va_arg)
define void @src_instruction(ptr %p) {
  %v = va_arg ptr %p, i32
  ret void
}
define void @tgt_instruction(ptr %p) {
  ret void
}

; CHECK: @src_bundle: pair: unsupported ({{.*}}the operand bundle deopt)
define void @src_bundle(ptr %p) {
  call void @any() [ "deopt"() ]
  ret void
}
define void @tgt_bundle(ptr %p) {
  ret void
}

; CHECK: @src_weak: pair: unsupported ({{.*}}global @weak)
define void @src_weak(ptr %p) {
  store i8 0, ptr @weak
  ret void
}
define void @tgt_weak(ptr %p) {
  ret void
}

; CHECK: @src_atomic: pair: unsupported ({{.*}}atomicrmw fadd)
define void @src_atomic(ptr %p) {
  %v = atomicrmw fadd ptr %p, float 1.0 monotonic
  ret void
}
define void @tgt_atomic(ptr %p) {
  ret void
}

; CHECK: @src_captures: pair: unsupported ({{.*}}the metadata !captures)
define void @src_captures(ptr %p) {
  store ptr %p, ptr %p, !captures !{!"address"}
  ret void
}
define void @tgt_captures(ptr %p) {
  ret void
}

; CHECK: @src_denormals: pair: unsupported ({{.*}}a denormal mode other than IEEE)
define void @src_denormals(ptr %p) "denormal-fp-math"="preserve-sign" {
  %v = fadd float 1.0, 1.0
  ret void
}
define void @tgt_denormals(ptr %p) {
  ret void
}

@weak = extern_weak global i8
declare i32 @fclose(ptr)
declare void @any()
