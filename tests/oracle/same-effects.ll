; A pass may spell a call or a volatile access in another way.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

@one = private unnamed_addr constant i32 1
@also_one = private unnamed_addr constant i32 1
@named_one = constant i32 1
@two = private unnamed_addr constant i32 2

declare void @idle() nounwind willreturn memory(none)
declare void @busy()
declare void @other()
declare i8 @hash(ptr) nounwind willreturn memory(argmem: read)

; A callee's attributes hold however it is called.
; CHECK-LABEL: @src_direct: pair: unknown
define void @src_direct() {
  %box = alloca ptr
  store ptr @idle, ptr %box
  %f = load ptr, ptr %box
  call void %f()
  ret void
}
define void @tgt_direct() {
  ret void
}

; CHECK-LABEL: @src_from_integer: pair: tested
define void @src_from_integer() {
  %n = ptrtoint ptr @busy to i64
  %f = inttoptr i64 %n to ptr
  call void %f()
  ret void
}
define void @tgt_from_integer() {
  call void @busy()
  ret void
}

; CHECK-LABEL: @src_from_integer_wrong: pair: unsound
define void @src_from_integer_wrong() {
  %n = ptrtoint ptr @busy to i64
  %f = inttoptr i64 %n to ptr
  call void %f()
  ret void
}
define void @tgt_from_integer_wrong() {
  call void @other()
  ret void
}

; What a callee may write, so may its caller.
define void @may_write(ptr writable dereferenceable(1) %p) {
  ret void
}
; CHECK-LABEL: @src_writable: pair: tested
define void @src_writable(ptr %p) {
  call void @may_write(ptr %p)
  ret void
}
define void @tgt_writable(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; CHECK-LABEL: @src_volatile_copy: pair: tested
define void @src_volatile_copy(ptr %p) {
  %x = alloca i8
  store i8 1, ptr %x
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %x, i64 1, i1 true)
  store volatile i8 2, ptr %p
  ret void
}
define void @tgt_volatile_copy(ptr %p) {
  store volatile i8 1, ptr %p
  store volatile i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_volatile_value_wrong: pair: unsound
; CHECK: the value of
define void @src_volatile_value_wrong(ptr %p) {
  store volatile i8 1, ptr %p
  store volatile i8 2, ptr %p
  ret void
}
define void @tgt_volatile_value_wrong(ptr %p) {
  store volatile i8 3, ptr %p
  store volatile i8 2, ptr %p
  ret void
}

; Equal constants whose address is not significant may be merged.
; CHECK-LABEL: @src_merged: pair: {{unknown|tested}}
define i8 @src_merged() {
  %seen = load volatile i32, ptr @one
  %v = call i8 @hash(ptr @one)
  ret i8 %v
}
define i8 @tgt_merged() {
  %seen = load volatile i32, ptr @also_one
  %v = call i8 @hash(ptr @also_one)
  ret i8 %v
}

; CHECK-LABEL: @src_merged_into_named: pair: unknown
define i8 @src_merged_into_named() {
  %v = call i8 @hash(ptr @one)
  ret i8 %v
}
define i8 @tgt_merged_into_named() {
  %v = call i8 @hash(ptr @named_one)
  ret i8 %v
}

; CHECK-LABEL: @src_merged_offset_wrong: pair: unsound
define i8 @src_merged_offset_wrong() {
  %v = call i8 @hash(ptr getelementptr (i8, ptr @one, i64 1))
  ret i8 %v
}
define i8 @tgt_merged_offset_wrong() {
  %v = call i8 @hash(ptr getelementptr (i8, ptr @one, i64 2))
  ret i8 %v
}

; CHECK-LABEL: @src_merged_integer: pair: unknown
define i64 @src_merged_integer() {
  ret i64 ptrtoint (ptr @one to i64)
}
define i64 @tgt_merged_integer() {
  ret i64 ptrtoint (ptr @also_one to i64)
}

; CHECK-LABEL: @src_merged_wrong: pair: unsound
define i8 @src_merged_wrong() {
  %v = call i8 @hash(ptr captures(none) @one)
  ret i8 %v
}
define i8 @tgt_merged_wrong() {
  %v = call i8 @hash(ptr captures(none) @two)
  ret i8 %v
}
