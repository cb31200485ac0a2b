; Each target's code agrees with the interpreter, whatever the driver must do.
; RUN: ptrfuzz check --inputs 12 --llc x86_64 --llc i686 --llc mips --llc mipsel \
; RUN:   --llc mips64 --llc mips64el --llc powerpc64 --llc powerpc64le \
; RUN:   --llc aarch64-linux-gnu --llc riscv64 --llc aarch64_be --llc arm \
; RUN:   --llc thumb --llc armeb --llc powerpc --llc s390x --llc loongarch64 %s \
; RUN:   | FileCheck %s
; CHECK: 119 verdicts: 119 tested

@count = internal global i32 1
@where = internal global ptr @count
@outside = external global i16

define i32 @globals(ptr %p) {
  %q = load ptr, ptr @where
  store ptr %p, ptr @where
  %v = load i16, ptr @outside
  %w = sext i16 %v to i32
  store i32 %w, ptr @count
  store ptr @outside, ptr %p
  %same = icmp eq ptr %q, null
  %r = select i1 %same, i32 %w, i32 5
  ret i32 %r
}

define i64 @many(i8 signext %a, i64 %b, i1 %c, i16 %d, i64 %e, i32 %f, i32 %g, i8 %h, i64 %i) {
  %wide = sext i8 %a to i64
  %odd = or i64 %e, 1
  %q = udiv i64 %b, %odd
  %s = add i64 %q, %wide
  %last = zext i8 %h to i64
  %t = xor i64 %last, %i
  %r = select i1 %c, i64 %s, i64 %t
  ret i64 %r
}

define i64 @remainders(i64 %a, i32 %b) {
  %wide = zext i32 %b to i64
  %odd = or i64 %wide, 1
  %signed = srem i64 %a, %odd
  %unsigned = urem i64 %a, %odd
  %quotient = sdiv i64 %a, %odd
  %sum = add i64 %signed, %unsigned
  %r = xor i64 %sum, %quotient
  ret i64 %r
}

define { i100, <2 x i16> } @adapted(<2 x i16> %v, i100 %n, double %x, ptr %p) {
  store double %x, ptr %p
  %w = add <2 x i16> %v, <i16 1, i16 2>
  %m = xor i100 %n, -1
  %half = insertvalue { i100, <2 x i16> } poison, i100 %m, 0
  %r = insertvalue { i100, <2 x i16> } %half, <2 x i16> %w, 1
  ret { i100, <2 x i16> } %r
}

declare i32 @ordered(ptr, i64)
declare i8 @reads(ptr) memory(argmem: read) nounwind willreturn

define i32 @calls(ptr %p, i64 %n) {
  store i8 1, ptr %p
  %a = call i8 @reads(ptr %p)
  store i8 2, ptr %p
  %b = call i8 @reads(ptr %p)
  %d = sub i8 %a, %b
  store i8 %d, ptr %p
  %r = call i32 @ordered(ptr %p, i64 %n)
  ret i32 %r
}

; The interpreter has to learn the linker's address.
define i32 @address() {
  %r = ptrtoint ptr @outside to i32
  ret i32 %r
}

define void @copies(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 600, i1 false)
  ret void
}
