; Each pass relies here on something that the program has promised, or changes
; only what a call says of itself. None of that is a finding.
; RUN: ptrfuzz check --inputs 200 --cross-check --passes gvn --passes dse \
; RUN:   --passes early-cse --passes instcombine --passes 'cgscc(inline)' \
; RUN:   --passes 'default<O2>' --passes 'simplifycfg<hoist-common-insts>' %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=unsound --implicit-check-not=disagree

@g = global i32 0
@line = private unnamed_addr constant [4 x i8] c"%s\0A\00"

declare void @any()
declare void @take(ptr)
declare i64 @hash(ptr) nounwind willreturn memory(argmem: read)
declare void @update(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare i32 @printf(ptr, ...)
declare ptr @calloc(i64, i64) nounwind willreturn allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc" memory(inaccessiblemem: readwrite)

; CHECK: @tagged_call: gvn: {{proved|tested|unknown}}
define i64 @tagged_call(ptr %p) {
  %a = call i64 @hash(ptr %p), !tbaa !0
  %b = call i64 @hash(ptr %p)
  %r = sub i64 %a, %b
  ret i64 %r
}

; CHECK: @uncaptured_call: early-cse: {{proved|tested|unknown}}
define i64 @uncaptured_call(ptr %p) {
  %a = call i64 @hash(ptr captures(none) %p)
  %b = call i64 @hash(ptr %p)
  %r = sub i64 %a, %b
  ret i64 %r
}

define i64 @separate(ptr noalias %p, ptr noalias %q) {
  store i32 1, ptr %p
  call void @update(ptr %q)
  %v = call i64 @hash(ptr %q)
  ret i64 %v
}
; CHECK: @gains_scopes: cgscc(inline): tested
define i64 @gains_scopes(ptr %p, ptr %q) {
  %v = call i64 @separate(ptr %p, ptr %q)
  ret i64 %v
}

; CHECK: @prints: instcombine: tested
define void @prints(ptr %p) {
  call i32 (ptr, ...) @printf(ptr @line, ptr %p)
  ret void
}

define i32 @changes_copy(ptr byval(i32) align 4 %p, ptr %q) {
  store i32 1, ptr %q
  %v = load i32, ptr %p
  store i32 5, ptr %p
  ret i32 %v
}
; CHECK: @aligned_copy: cgscc(inline): tested
define i32 @aligned_copy(ptr %p, ptr %q) {
  %v = call i32 @changes_copy(ptr byval(i32) align 4 %p, ptr %q)
  ret i32 %v
}

; CHECK: @aligned_result: default<O2>: {{proved|tested|unknown}}
define void @aligned_result(ptr sret(i32) %p) {
  %v = load i32, ptr %p, align 1
  store i32 %v, ptr @g
  ret void
}

; CHECK: @aligned_base: instcombine: proved
define <4 x i32> @aligned_base(ptr dereferenceable(16) %p) {
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 16 %p, <4 x i1> <i1 0, i1 1, i1 0, i1 0>, <4 x i32> zeroinitializer)
  ret <4 x i32> %v
}

; CHECK: @too_large: instcombine: unknown
define i1 @too_large() {
  %p = call ptr @calloc(i64 -1, i64 -1)
  %failed = icmp eq ptr %p, null
  ret i1 %failed
}

; The rest break their own promises.
define void @passes_on(ptr %p) nounwind noinline {
  call void @take(ptr %p)
  ret void
}
define ptr @second(ptr %p, ptr %q) noinline {
  ret ptr %q
}
define i32 @reads(ptr %p) nounwind noinline {
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: @hidden_only: dse: unknown
define void @hidden_only(ptr %p) {
  store i32 1, ptr @g
  call void @passes_on(ptr %p) willreturn memory(inaccessiblemem: readwrite)
  store i32 2, ptr @g
  ret void
}

; CHECK: @read_by_callee: dse: unknown
define i32 @read_by_callee() {
  %x = alloca i32
  store i32 1, ptr %x
  %v = call i32 @reads(ptr writeonly captures(none) %x)
  ret i32 %v
}

; CHECK: @read_further_in: dse: unknown
define void @read_further_in() {
  %x = alloca i32
  store i32 1, ptr %x
  call void @passes_on(ptr writeonly captures(none) %x)
  ret void
}

; CHECK: @not_kept: gvn: tested
define i32 @not_kept() {
  %x = alloca i32
  call void @passes_on(ptr captures(none) %x)
  store i32 1, ptr %x
  call void @any()
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK: @not_returned: gvn: unknown
define i32 @not_returned() {
  %x = alloca i32
  %q = call ptr @second(ptr null, ptr captures(none) %x)
  store i32 1, ptr %x
  store i32 2, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK: @not_new: gvn: unknown
define i32 @not_new(ptr %q) {
  %p = call noalias ptr @second(ptr null, ptr %q)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: @other_returned: instcombine: {{tested|unknown}}
define i32 @other_returned(ptr %p, ptr %q) {
  %r = call ptr @second(ptr returned %p, ptr %q)
  %v = load i32, ptr %r
  ret i32 %v
}

; CHECK: @not_initialized: dse: tested
define void @not_initialized(ptr noalias %p) {
  store i32 1, ptr %p
  %r = call ptr @second(ptr captures(none) initializes((0, 4)) %p, ptr null) nounwind
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2, i64 0}
!2 = !{!"root"}
