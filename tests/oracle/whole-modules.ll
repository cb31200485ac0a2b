; What an inter-procedural pass may do, and what it may not.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: exits 1 ptrfuzz check pairs.ll | FileCheck %s

; A pass that owns an internal global may drop a store that nothing can see.
; RUN: ptrfuzz check --passes attributor --passes globalopt --passes 'default<O2>' private.ll | FileCheck %s --check-prefix=PRIVATE
; PRIVATE:      @f: attributor: tested
; PRIVATE-NEXT: @f: globalopt: tested
; PRIVATE-NOT:  @helper: {{attributor|globalopt}}
; PRIVATE-NOT:  unsound

;--- private.ll
@seen = internal global ptr null
@other = internal global i32 0

define internal void @helper(i32 %x) {
  store ptr @other, ptr @seen
  store i32 %x, ptr @other
  ret void
}

define void @f(ptr %p, i32 %x) {
  call void @helper(i32 %x)
  store i32 %x, ptr %p
  ret void
}

;--- pairs.ll
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare ptr @aligned_alloc(i64, i64)
@data = global i64 0

define internal void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK: @src_tail: pair: unsound
define void @src_tail() {
  %local = alloca i32
  call void @set(ptr %local)
  ret void
}
define void @tgt_tail() {
  %local = alloca i32
  tail call void @set(ptr %local)
  ret void
}

; CHECK: @src_harmless_tail: pair: tested
define void @src_harmless_tail(ptr %p) {
  call void @set(ptr %p)
  ret void
}
define void @tgt_harmless_tail(ptr %p) {
  tail call void @set(ptr %p)
  ret void
}

; CHECK: @src_realloc: pair: tested
define i32 @src_realloc(i32 %x) {
  %old = call ptr @malloc(i64 4)
  store i32 %x, ptr %old
  %new = call ptr @realloc(ptr %old, i64 8)
  %v = load i32, ptr %new
  ret i32 %v
}
define i32 @tgt_realloc(i32 %x) {
  ret i32 %x
}

; CHECK: @src_freed: pair: unsound
define i32 @src_freed(i32 %x) {
  ret i32 %x
}
define i32 @tgt_freed(i32 %x) {
  %old = call ptr @malloc(i64 4)
  store i32 %x, ptr %old
  %new = call ptr @realloc(ptr %old, i64 8)
  %v = load i32, ptr %old
  ret i32 %v
}

; CHECK: @src_aligned: pair: unsound
define void @src_aligned() {
  %p = call ptr @aligned_alloc(i64 64, i64 64)
  store i8 0, ptr %p, align 64
  ret void
}
define void @tgt_aligned() {
  %p = call ptr @malloc(i64 64)
  store i8 0, ptr %p, align 64
  ret void
}

; A volatile copy may be split.
; CHECK: @src_split: pair: tested
define void @src_split(ptr noalias %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @data, i64 8, i1 true)
  ret void
}
define void @tgt_split(ptr noalias %p) {
  %v = load volatile i64, ptr @data
  store volatile i64 %v, ptr %p, align 1
  ret void
}

; What a call makes poison does not break the `noundef` of its callee.
define internal noundef ptr @address() {
  ret ptr @data
}
; CHECK: @src_result: pair: tested
define void @src_result() {
  ret void
}
define void @tgt_result() {
  %p = call align 4096 ptr @address()
  ret void
}

; No run that calls data counts.
; CHECK: @src_data: pair: unknown
define i32 @src_data() {
  %r = call i32 @data()
  ret i32 %r
}
define i32 @tgt_data() {
  unreachable
}
