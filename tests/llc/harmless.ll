; Nothing in a program reaches the host.
; RUN: rm -rf %t && mkdir %t && touch %t/victim
; RUN: cp %s %t/program.ll
; RUN: sh -c 'p=%t/victim; printf "@path = constant [%%d x i8] c\"%%s\134\060\060\"\n" $((${#p} + 1)) "$p"' >> %t/program.ll
; RUN: ptrfuzz check --llc x86_64 %t/program.ll | FileCheck %s
; RUN: test -e %t/victim

; It would not assemble.
module asm "no such instruction"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @leaves, ptr null }]

; These have the names of the driver's own functions, and of Linux's.
declare i64 @sys(i64, ptr)
declare i64 @syscall(i64, ptr)
declare void @exit(i32)

; CHECK: @removes: llc-x86_64: tested
define void @removes() {
  call i64 @sys(i64 87, ptr @path)
  call i64 @syscall(i64 87, ptr @path)
  ret void
}

; CHECK: @leaves: llc-x86_64: tested
define void @leaves() {
  call void @exit(i32 3)
  unreachable
}

; CHECK: @assembly: llc-x86_64: unsupported
define void @assembly() {
  call void asm sideeffect "ud2", ""()
  ret void
}
