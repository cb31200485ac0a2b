; Every pair here is wrong, in a way that few runs show or none. With no runs at
; all, the encoder alone must keep each from being proved.
; RUN: exits 1 ptrfuzz check --inputs 0 %s | FileCheck %s

@g = global i32 0
@h = global i32 0
@gp = global ptr null

declare void @f()
declare void @keep(ptr)
declare void @nocap(ptr captures(none))
declare void @wr() memory(write) nounwind willreturn
declare i32 @peek() memory(inaccessiblemem: read) nounwind willreturn
declare noalias ptr @malloc(i64)
declare noalias ptr @calloc(i64, i64)
declare void @free(ptr)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare i32 @memcmp(ptr, ptr, i64)

; One choice is made anew in each iteration.
; CHECK: @src_freeze_sunk: pair: {{unknown|unsound}}
define void @src_freeze_sunk(ptr %a, i32 %x, i64 %n) {
entry:
  %y = add nsw i32 %x, 1
  %f = freeze i32 %y
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %f, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_freeze_sunk(ptr %a, i32 %x, i64 %n) {
entry:
  %y = add nsw i32 %x, 1
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %f = freeze i32 %y
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %f, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; From the second iteration on, the call may write to the local.
; CHECK: @src_escape_step: pair: {{unknown|unsound}}
define i32 @src_escape_step(i64 %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %s = phi i32 [0, %entry], [%s2, %loop]
  store i32 1, ptr %a
  call void @f()
  %v = load i32, ptr %a
  %s2 = add i32 %s, %v
  call void @keep(ptr %a)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %s
}
define i32 @tgt_escape_step(i64 %n) {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %s = phi i32 [0, %entry], [%s2, %loop]
  store i32 1, ptr %a
  call void @f()
  %v = load i32, ptr %a
  %s2 = add i32 %s, 1
  call void @keep(ptr %a)
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %s
}

; The store of a number gives the pointer in memory another provenance.
; CHECK: @src_int_loop: pair: {{unknown|unsound}}
define i8 @src_int_loop(i64 %n) {
entry:
  %k = load i64, ptr @gp
  store i64 %k, ptr @gp
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %p = load ptr, ptr @gp
  %v = load i8, ptr %p
  store i64 0, ptr @gp
  ret i8 %v
}
define i8 @tgt_int_loop(i64 %n) {
entry:
  %k = load i64, ptr @gp
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %p = load ptr, ptr @gp
  %v = load i8, ptr %p
  store i64 0, ptr @gp
  ret i8 %v
}

; A load that never runs has the address of @h, and is based on @g.
; CHECK: @src_stray_invariant: pair: {{unknown|unsound}}
define i32 @src_stray_invariant(i1 %c, i64 %n) {
entry:
  %gi = ptrtoint ptr @g to i64
  %hi = ptrtoint ptr @h to i64
  %d = sub i64 %hi, %gi
  %p = getelementptr i8, ptr @g, i64 %d
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  br i1 %c, label %never, label %latch
never:
  %old = load i32, ptr %p
  br label %latch
latch:
  %v = load i32, ptr @h
  %w = add i32 %v, 1
  store i32 %w, ptr @h
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
define i32 @tgt_stray_invariant(i1 %c, i64 %n) {
entry:
  %gi = ptrtoint ptr @g to i64
  %hi = ptrtoint ptr @h to i64
  %d = sub i64 %hi, %gi
  %p = getelementptr i8, ptr @g, i64 %d
  %first = load i32, ptr @h
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %old = phi i32 [%first, %entry], [%old, %latch]
  br i1 %c, label %never, label %latch
never:
  br label %latch
latch:
  %v = load i32, ptr @h
  %w = add i32 %v, 1
  store i32 %w, ptr @h
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %old
}

; The result is not the argument.
; CHECK: @src_returned: pair: {{unknown|unsound}}
define i32 @src_returned(i32 %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %r = phi i32 [poison, %entry], [%r, %loop]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %r
}
define i32 @tgt_returned(i32 returned %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %r = phi i32 [5, %entry], [%r, %loop]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %r
}

; The call may have freed the block.
; CHECK: @src_nocap_load: pair: {{unknown|unsound}}
define i32 @src_nocap_load() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  call void @nocap(ptr %p)
  ret i32 %v
}
define i32 @tgt_nocap_load() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  call void @nocap(ptr %p)
  store i32 0, ptr %p
  ret i32 %v
}

; So this may free it twice.
; CHECK: @src_nocap_free: pair: {{unknown|unsound}}
define void @src_nocap_free() {
  %p = call ptr @malloc(i64 4)
  call void @nocap(ptr %p)
  ret void
}
define void @tgt_nocap_free() {
  %p = call ptr @malloc(i64 4)
  call void @nocap(ptr %p)
  call void @free(ptr %p)
  ret void
}

; The call may write to the block.
; CHECK: @src_early_free: pair: {{unknown|unsound}}
define void @src_early_free() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @gp
  call void @wr()
  call void @free(ptr %p)
  ret void
}
define void @tgt_early_free() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @gp
  call void @free(ptr %p)
  call void @wr()
  ret void
}

; The caller may use the block.
; CHECK: @src_free_returned: pair: {{unknown|unsound}}
define ptr @src_free_returned() {
  %p = call ptr @malloc(i64 4)
  store i32 poison, ptr %p
  ret ptr %p
}
define ptr @tgt_free_returned() {
  %p = call ptr @malloc(i64 4)
  store i32 poison, ptr %p
  call void @free(ptr %p)
  ret ptr %p
}

; The second block may now get the address of the first.
; CHECK: @src_reuse: pair: {{unknown|unsound}}
define i1 @src_reuse() {
  %p = call ptr @malloc(i64 4)
  call void @keep(ptr %p)
  %q = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  call void @keep(ptr %q)
  %e = icmp eq ptr %p, %q
  ret i1 %e
}
define i1 @tgt_reuse() {
  %p = call ptr @malloc(i64 4)
  call void @keep(ptr %p)
  call void @free(ptr %p)
  %q = call ptr @malloc(i64 4)
  call void @keep(ptr %q)
  %e = icmp eq ptr %p, %q
  ret i1 %e
}

; A block from malloc is not for delete.
; CHECK: @src_family: pair: {{unknown|unsound}}
define void @src_family() {
  %p = call ptr @malloc(i64 4)
  call void @keep(ptr %p)
  call void @free(ptr %p)
  ret void
}
define void @tgt_family() {
  %p = call ptr @malloc(i64 4)
  call void @keep(ptr %p)
  call void @_ZdlPv(ptr %p) builtin
  ret void
}

; Nor is a block from new for free.
; CHECK: @src_family2: pair: {{unknown|unsound}}
define ptr @src_family2() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}
define ptr @tgt_family2() {
  %p = call ptr @_Znwm(i64 4) builtin
  ret ptr %p
}

; The release of another block does not end a promise about this one.
; CHECK: @src_births: pair: {{unknown|unsound}}
define i32 @src_births() {
  %p = call ptr @malloc(i64 4)
  %q = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  call void @free(ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_births() {
  %p = call ptr @malloc(i64 4)
  %q = call ptr @malloc(i64 4)
  store i32 1, ptr %p, !alias.scope !2
  call void @free(ptr %q)
  %v = load i32, ptr %p, !noalias !2
  ret i32 %v
}

; Only the sign of the result is given.
; CHECK: @src_memcmp_range: pair: {{unknown|unsound}}
define i1 @src_memcmp_range(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %e = icmp eq i32 %r, 0
  ret i1 %e
}
define i1 @tgt_memcmp_range(ptr %p, ptr %q) {
  %r = call range(i32 -1, 2) i32 @memcmp(ptr %p, ptr %q, i64 1)
  %e = icmp eq i32 %r, 0
  ret i1 %e
}

; A volatile access may go where no object is.
; CHECK: @src_vol_null: pair: {{unknown|unsound}}
define void @src_vol_null() {
  store volatile i32 1, ptr null
  ret void
}
define void @tgt_vol_null() {
  unreachable
}

; So it does not show that a plain load is safe.
; CHECK: @src_vol_plain: pair: {{unknown|unsound}}
define i32 @src_vol_plain(ptr %p) {
  %b = load volatile i32, ptr %p
  ret i32 %b
}
define i32 @tgt_vol_plain(ptr %p) {
  %b = load volatile i32, ptr %p
  %c = load i32, ptr %p
  ret i32 %b
}

; A volatile store need not return.
; CHECK: @src_vol_ub_hoist: pair: {{unknown|unsound}}
define i32 @src_vol_ub_hoist(ptr %p, i32 %x) {
  store volatile i32 1, ptr %p
  %d = udiv i32 1, %x
  ret i32 %d
}
define i32 @tgt_vol_ub_hoist(ptr %p, i32 %x) {
  %d = udiv i32 1, %x
  store volatile i32 1, ptr %p
  ret i32 %d
}

; CHECK: @src_vol_willreturn: pair: {{unknown|unsound}}
define void @src_vol_willreturn(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
define void @tgt_vol_willreturn(ptr %p) willreturn {
  store volatile i32 1, ptr %p
  ret void
}

; CHECK: @src_vol_nosync: pair: {{unknown|unsound}}
define void @src_vol_nosync(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
define void @tgt_vol_nosync(ptr %p) nosync {
  store volatile i32 1, ptr %p
  ret void
}

; A volatile access may change inaccessible memory.
; CHECK: @src_vol_peek: pair: {{unknown|unsound}}
define i32 @src_vol_peek(ptr %p) {
  store volatile i32 1, ptr %p
  %r = call i32 @peek()
  ret i32 %r
}
define i32 @tgt_vol_peek(ptr %p) {
  %r = call i32 @peek()
  store volatile i32 1, ptr %p
  ret i32 %r
}

; CHECK: @src_vol_memory: pair: {{unknown|unsound}}
define i32 @src_vol_memory(ptr %p) {
  %b = load volatile i32, ptr %p
  ret i32 %b
}
define i32 @tgt_vol_memory(ptr %p) memory(argmem: read) {
  %b = load volatile i32, ptr %p
  ret i32 %b
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
