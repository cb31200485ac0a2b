; Corners of the language reference, each with a right rewrite and a wrong one.
; Where no run can show that one is wrong, it must at least not be proved.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 | FileCheck %s --implicit-check-not=disagree

target datalayout = "e-Fn8-p2:64:64:64:32"

; A library function computes what its intrinsic does.
; CHECK-LABEL: @src_abs: pair: {{proved|bounded|tested}}
define i32 @src_abs(i32 %x) {
  %r = call i32 @abs(i32 %x)
  ret i32 %r
}
define i32 @tgt_abs(i32 %x) {
  %r = call i32 @llvm.abs.i32(i32 %x, i1 true)
  ret i32 %r
}

; CHECK-LABEL: @src_abs_wrong: pair: unsound
define i32 @src_abs_wrong(i32 %x) {
  %r = call i32 @abs(i32 %x)
  ret i32 %r
}
define i32 @tgt_abs_wrong(i32 %x) {
  ret i32 %x
}

; That holds in both directions.
; CHECK-LABEL: @src_floor: pair: {{proved|bounded|tested}}
define double @src_floor(double %x) {
  %h = fmul double %x, 0.25
  %r = call double @llvm.floor.f64(double %h)
  ret double %r
}
define double @tgt_floor(double %x) {
  %h = fmul double %x, 0.25
  %r = call double @floor(double %h)
  ret double %r
}

; CHECK-LABEL: @src_floor_wrong: pair: unsound
define double @src_floor_wrong(double %x) {
  %h = fmul double %x, 0.25
  %r = call double @llvm.floor.f64(double %h)
  ret double %r
}
define double @tgt_floor_wrong(double %x) {
  %h = fmul double %x, 0.25
  %r = call double @llvm.ceil.f64(double %h)
  ret double %r
}

; An allocator yields as many bytes as it is asked for.
; CHECK-LABEL: @src_allocsize: pair: {{proved|bounded|tested}}
define ptr @src_allocsize() {
  %p = call ptr @sized(i64 8)
  ret ptr %p
}
define ptr @tgt_allocsize() {
  %p = call dereferenceable_or_null(8) ptr @sized(i64 8)
  ret ptr %p
}

; CHECK-LABEL: @src_allocsize_wrong: pair: unsound
define ptr @src_allocsize_wrong() {
  %p = call ptr @sized(i64 8)
  ret ptr %p
}
define ptr @tgt_allocsize_wrong() {
  %p = call dereferenceable_or_null(9) ptr @sized(i64 8)
  ret ptr %p
}

; It yields the alignment that it is asked for.
; CHECK-LABEL: @src_allocalign: pair: {{proved|bounded|tested}}
define ptr @src_allocalign() {
  %p = call ptr @aligned(i64 32)
  ret ptr %p
}
define ptr @tgt_allocalign() {
  %p = call align 32 ptr @aligned(i64 32)
  ret ptr %p
}

; CHECK-LABEL: @src_allocalign_wrong: pair: unsound
define ptr @src_allocalign_wrong() {
  %p = call ptr @aligned(i64 32)
  ret ptr %p
}
define ptr @tgt_allocalign_wrong() {
  %p = call align 64 ptr @aligned(i64 32)
  ret ptr %p
}

; Only a speculatable call may run where it did not.
; CHECK-LABEL: @src_speculated: pair: {{proved|bounded|tested}}
define i8 @src_speculated(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %end
then:
  %r = call i8 @safe(i8 %x)
  ret i8 %r
end:
  ret i8 0
}
define i8 @tgt_speculated(i1 %c, i8 %x) {
  %r = call i8 @safe(i8 %x)
  %s = select i1 %c, i8 %r, i8 0
  ret i8 %s
}

; CHECK-LABEL: @src_speculated_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_speculated_wrong(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %end
then:
  %r = call i8 @risky(i8 %x)
  ret i8 %r
end:
  ret i8 0
}
define i8 @tgt_speculated_wrong(i1 %c, i8 %x) {
  %r = call i8 @risky(i8 %x)
  %s = select i1 %c, i8 %r, i8 0
  ret i8 %s
}

; A call that may write errno does so.
; CHECK-LABEL: @src_errno: pair: {{proved|bounded|tested}}
define i32 @src_errno() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  call void @reads_errno()
  %v = load i32, ptr %e
  ret i32 %v
}
define i32 @tgt_errno() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  call void @reads_errno()
  ret i32 0
}

; CHECK-LABEL: @src_errno_wrong: pair: unsound
define i32 @src_errno_wrong() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  call void @sets_errno()
  %v = load i32, ptr %e
  ret i32 %v
}
define i32 @tgt_errno_wrong() {
  %e = call ptr @__errno_location()
  store i32 0, ptr %e
  call void @sets_errno()
  ret i32 0
}

; A store to an internal global matters only if something reads it.
; CHECK-LABEL: @src_unread: pair: {{proved|bounded|tested}}
define void @src_unread() {
  store i8 1, ptr @unread
  ret void
}
define void @tgt_unread() {
  ret void
}

; CHECK-LABEL: @src_unread_wrong: pair: unsound
define void @src_unread_wrong() {
  store i8 1, ptr @seen
  ret void
}
define void @tgt_unread_wrong() {
  ret void
}

; The definition of a declared global may be larger than its type.
; CHECK-LABEL: @src_larger: pair: {{proved|unknown}}
define i32 @src_larger() {
  %p = getelementptr i8, ptr @defined, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_larger() {
  ret i32 7
}

; CHECK-LABEL: @src_larger_wrong: pair: unsound
define i32 @src_larger_wrong() {
  %p = getelementptr i8, ptr @declared, i64 4
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_larger_wrong() {
  ret i32 7
}

; A function has only the alignment that it states.
; CHECK-LABEL: @src_function: pair: {{proved|bounded|tested}}
define i64 @src_function() {
  %a = ptrtoint ptr @padded to i64
  %r = and i64 %a, 63
  ret i64 %r
}
define i64 @tgt_function() {
  ret i64 0
}

; CHECK-LABEL: @src_function_wrong: pair: unsound
define i64 @src_function_wrong() {
  %a = ptrtoint ptr @padded to i64
  %r = and i64 %a, 127
  ret i64 %r
}
define i64 @tgt_function_wrong() {
  ret i64 0
}

; Memory may be written again after llvm.invariant.end.
; CHECK-LABEL: @src_invariant: pair: {{proved|bounded|tested}}
define void @src_invariant(ptr %p) {
  %t = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  call void @llvm.invariant.end.p0(ptr %t, i64 1, ptr %p)
  store i8 1, ptr %p
  ret void
}
define void @tgt_invariant(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; CHECK-LABEL: @src_invariant_wrong: pair: unsound
define void @src_invariant_wrong(ptr %p) {
  %t = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  call void @llvm.invariant.end.p0(ptr %t, i64 1, ptr %p)
  store i8 1, ptr %p
  ret void
}
define void @tgt_invariant_wrong(ptr %p) {
  %t = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  store i8 1, ptr %p
  call void @llvm.invariant.end.p0(ptr %t, i64 1, ptr %p)
  ret void
}

; The flag nsz may be dropped, and not added.
; CHECK-LABEL: @src_nsz: pair: {{proved|bounded|tested}}
define float @src_nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_nsz(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; CHECK-LABEL: @src_nsz_wrong: pair: unsound
define float @src_nsz_wrong(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_nsz_wrong(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}

; A pointer argument may lie outside its object.
; CHECK-LABEL: @src_outside: pair: {{proved|bounded|tested}}
define i8 @src_outside(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 16
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_outside(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 16
  %v = load i8, ptr %q
  ret i8 %v
}

; CHECK-LABEL: @src_outside_wrong: pair: unsound
; CHECK: unusual: pointer-outside-object
define i8 @src_outside_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 16
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_outside_wrong(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 16
  %v = load i8, ptr %q
  ret i8 %v
}

; A local that one path leaves unset may be any value there, but not poison.
; CHECK-LABEL: @src_unset: pair: proved
define i8 @src_unset(i1 %c, i8 noundef %x) {
entry:
  %a = alloca i8
  br i1 %c, label %set, label %use
set:
  store i8 %x, ptr %a
  br label %use
use:
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_unset(i1 %c, i8 noundef %x) {
  ret i8 %x
}

; CHECK-LABEL: @src_unset_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_unset_wrong(i1 %c, i8 noundef %x) {
entry:
  %a = alloca i8
  br i1 %c, label %set, label %use
set:
  store i8 %x, ptr %a
  br label %use
use:
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_unset_wrong(i1 %c, i8 noundef %x) {
  %v = select i1 %c, i8 %x, i8 poison
  ret i8 %v
}

; A callee may write what it is given, so that must be alive.
; CHECK-LABEL: @src_dormant: pair: {{proved|bounded|tested}}
define void @src_dormant() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_dormant() {
  %a = alloca i8
  call void @fill(ptr %a)
  ret void
}

; CHECK-LABEL: @src_dormant_wrong: pair: unsound
define void @src_dormant_wrong() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_dormant_wrong() {
  %a = alloca i8
  call void @fill(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

; A new scope must not keep a write from a call that may read it.
; CHECK-LABEL: @src_scoped: pair: {{proved|bounded|tested}}
define i8 @src_scoped(ptr %p) {
  store i8 1, ptr %p
  %r = call i8 @peek(ptr %p), !noalias !0
  ret i8 %r
}
define i8 @tgt_scoped(ptr %p) {
  store i8 1, ptr %p, !alias.scope !3
  %r = call i8 @peek(ptr %p), !noalias !0
  ret i8 %r
}

; CHECK-LABEL: @src_scoped_wrong: pair: unsound
define i8 @src_scoped_wrong(ptr %p) {
  store i8 1, ptr %p
  %r = call i8 @peek(ptr %p), !noalias !0
  ret i8 %r
}
define i8 @tgt_scoped_wrong(ptr %p) {
  store i8 1, ptr %p, !alias.scope !0
  %r = call i8 @peek(ptr %p), !noalias !0
  ret i8 %r
}

; A callee may call a function of the module that writes an internal global.
; CHECK-LABEL: @src_callback: pair: {{proved|bounded|tested}}
define i8 @src_callback() {
  store i8 0, ptr @counter
  call void @leaf()
  %v = load i8, ptr @counter
  ret i8 %v
}
define i8 @tgt_callback() {
  store i8 0, ptr @counter
  call void @leaf()
  ret i8 0
}

; CHECK-LABEL: @src_callback_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_callback_wrong() {
  store i8 0, ptr @counter
  call void @any()
  %v = load i8, ptr @counter
  ret i8 %v
}
define i8 @tgt_callback_wrong() {
  store i8 0, ptr @counter
  call void @any()
  ret i8 0
}

; A callee may give a pointer back as a number.
; CHECK-LABEL: @src_exposed: pair: {{proved|bounded|tested}}
define i8 @src_exposed() {
  %a = alloca i8
  store i8 0, ptr %a
  %n = call i64 @number(ptr captures(none) %a)
  call void @take(i64 %n)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_exposed() {
  %a = alloca i8
  store i8 0, ptr %a
  %n = call i64 @number(ptr captures(none) %a)
  call void @take(i64 %n)
  ret i8 0
}

; CHECK-LABEL: @src_exposed_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_exposed_wrong() {
  %a = alloca i8
  store i8 0, ptr %a
  %n = call i64 @number(ptr %a)
  call void @take(i64 %n)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_exposed_wrong() {
  %a = alloca i8
  store i8 0, ptr %a
  %n = call i64 @number(ptr %a)
  call void @take(i64 %n)
  ret i8 0
}

; A target may change the bits in an addrspacecast.
; CHECK-LABEL: @src_cast: pair: {{proved|bounded|tested}}
define i64 @src_cast(ptr nonnull noundef %p) {
  %q = addrspacecast ptr %p to ptr addrspace(1)
  %v = load i64, ptr addrspace(1) %q
  ret i64 %v
}
define i64 @tgt_cast(ptr nonnull noundef %p) {
  %v = load i64, ptr %p
  ret i64 %v
}

; CHECK-LABEL: @src_cast_wrong: pair: {{tested|unknown|unsound}}
define i64 @src_cast_wrong(ptr nonnull noundef %p) {
  %q = addrspacecast ptr %p to ptr addrspace(1)
  %v = ptrtoint ptr addrspace(1) %q to i64
  ret i64 %v
}
define i64 @tgt_cast_wrong(ptr nonnull noundef %p) {
  %v = ptrtoint ptr %p to i64
  ret i64 %v
}

; No proof covers what other threads see.
; CHECK-LABEL: @src_ordering: pair: {{proved|bounded|tested}}
define void @src_ordering(ptr %p) {
  store atomic i8 1, ptr %p release, align 1
  ret void
}
define void @tgt_ordering(ptr %p) {
  store atomic i8 1, ptr %p release, align 1
  ret void
}

; CHECK-LABEL: @src_ordering_wrong: pair: {{tested|unknown|unsound}}
define void @src_ordering_wrong(ptr %p) {
  store atomic i8 1, ptr %p release, align 1
  ret void
}
define void @tgt_ordering_wrong(ptr %p) {
  store atomic i8 1, ptr %p monotonic, align 1
  ret void
}

; Where null is valid, an object may lie there.
; CHECK-LABEL: @src_null: pair: {{proved|bounded|tested}}
define i1 @src_null(ptr dereferenceable(4) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_null(ptr dereferenceable(4) %p) {
  ret i1 false
}

; CHECK-LABEL: @src_null_wrong: pair: unsound
define i1 @src_null_wrong(ptr dereferenceable(4) %p) null_pointer_is_valid {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_null_wrong(ptr dereferenceable(4) %p) null_pointer_is_valid {
  ret i1 false
}

; The constant then reaches that object.
; CHECK-LABEL: @src_at_null: pair: proved
define i8 @src_at_null() null_pointer_is_valid {
  store i8 1, ptr null
  ret i8 1
}
define i8 @tgt_at_null() null_pointer_is_valid {
  store i8 1, ptr null
  %v = load i8, ptr null
  ret i8 %v
}

; CHECK-LABEL: @src_at_null_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_at_null_wrong() null_pointer_is_valid {
  store i8 1, ptr null
  ret i8 1
}
define i8 @tgt_at_null_wrong() null_pointer_is_valid {
  store i8 1, ptr null
  ret i8 2
}

; A comparison sees only the address, and a pointer may have more bits.
; CHECK-LABEL: @src_wide: pair: {{proved|bounded|tested}}
define i1 @src_wide(ptr addrspace(2) %p, ptr addrspace(2) %q) {
  %c = icmp eq ptr addrspace(2) %p, %q
  ret i1 %c
}
define i1 @tgt_wide(ptr addrspace(2) %p, ptr addrspace(2) %q) {
  %a = ptrtoaddr ptr addrspace(2) %p to i32
  %b = ptrtoaddr ptr addrspace(2) %q to i32
  %c = icmp eq i32 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @src_wide_wrong: pair: unsound
define i1 @src_wide_wrong(ptr addrspace(2) %p, ptr addrspace(2) %q) {
  %c = icmp eq ptr addrspace(2) %p, %q
  ret i1 %c
}
define i1 @tgt_wide_wrong(ptr addrspace(2) %p, ptr addrspace(2) %q) {
  %a = ptrtoint ptr addrspace(2) %p to i64
  %b = ptrtoint ptr addrspace(2) %q to i64
  %c = icmp eq i64 %a, %b
  ret i1 %c
}

; The mustprogress of a caller does not bind its callee.
; CHECK-LABEL: @src_spinning: pair: {{proved|bounded|tested}}
define void @src_spinning() mustprogress {
  call void @spin() mustprogress
  ret void
}
define void @tgt_spinning() mustprogress {
  ret void
}

; CHECK-LABEL: @src_spinning_wrong: pair: unsound
define void @src_spinning_wrong() mustprogress {
  call void @spin()
  ret void
}
define void @tgt_spinning_wrong() mustprogress {
  ret void
}

; A callee may free what it is given.
; CHECK-LABEL: @src_freed: pair: {{proved|bounded|tested}}
define i8 @src_freed(ptr %p) {
entry:
  store i8 0, ptr %p
  %c = call i1 @decide(ptr %p) nofree
  br i1 %c, label %read, label %end
read:
  %v = load i8, ptr %p
  ret i8 %v
end:
  ret i8 0
}
define i8 @tgt_freed(ptr %p) {
entry:
  store i8 0, ptr %p
  %c = call i1 @decide(ptr %p) nofree
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}

; CHECK-LABEL: @src_freed_wrong: pair: {{tested|unknown|unsound}}
define i8 @src_freed_wrong(ptr %p) {
entry:
  store i8 0, ptr %p
  %c = call i1 @decide(ptr %p)
  br i1 %c, label %read, label %end
read:
  %v = load i8, ptr %p
  ret i8 %v
end:
  ret i8 0
}
define i8 @tgt_freed_wrong(ptr %p) {
entry:
  store i8 0, ptr %p
  %c = call i1 @decide(ptr %p)
  %v = load i8, ptr %p
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}

; A parameter that may not be captured is no value to put in the place of poison.
; CHECK-LABEL: @src_leak: pair: {{proved|bounded|tested}}
define ptr @src_leak(ptr captures(none) %p, ptr %q) {
  ret ptr poison
}
define ptr @tgt_leak(ptr captures(none) %p, ptr %q) {
  ret ptr %q
}

; CHECK-LABEL: @src_leak_wrong: pair: {{tested|unknown|unsound}}
define ptr @src_leak_wrong(ptr captures(none) %p, ptr %q) {
  ret ptr poison
}
define ptr @tgt_leak_wrong(ptr captures(none) %p, ptr %q) {
  ret ptr %p
}

; A function that only reads may not write its byval copy either.
; CHECK-LABEL: @src_copy: pair: {{proved|bounded|tested}}
define i8 @src_copy(ptr byval(i8) %p) {
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt_copy(ptr byval(i8) %p) {
  ret i8 1
}

; CHECK-LABEL: @src_copy_wrong: pair: unsound
define i8 @src_copy_wrong(ptr byval(i8) %p) memory(read) {
  ret i8 1
}
define i8 @tgt_copy_wrong(ptr byval(i8) %p) memory(read) {
  store i8 1, ptr %p
  ret i8 1
}

define i8 @read_seen() {
  %v = load i8, ptr @seen
  ret i8 %v
}
define void @count() {
  store i8 1, ptr @counter
  ret void
}

@unread = internal global i8 0
@seen = internal global i8 0
@counter = internal global i8 0
@defined = global { i32, [0 x i32] } zeroinitializer
@declared = external global { i32, [0 x i32] }

declare i32 @abs(i32)
declare double @floor(double)
declare ptr @sized(i64) allocsize(0)
declare ptr @aligned(i64 allocalign)
declare i8 @safe(i8) speculatable nounwind willreturn memory(none)
declare i8 @risky(i8) nounwind willreturn memory(none)
declare ptr @__errno_location() nounwind willreturn memory(none)
declare void @reads_errno() nounwind willreturn memory(errnomem: read)
declare void @sets_errno() nounwind willreturn memory(errnomem: write)
declare void @padded() align 64
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare i8 @peek(ptr) nounwind willreturn memory(argmem: read)
declare void @any()
declare void @leaf() nocallback
declare i64 @number(ptr) nounwind willreturn memory(none)
declare void @take(i64)
declare void @spin() nounwind memory(none)
declare noundef i1 @decide(ptr) nounwind willreturn

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
