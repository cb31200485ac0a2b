; Wrong pairs that a coarse encoding would prove. Most have no witness that the
; interpreter accepts, so only Z3 stands between them and `proved`.
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree

@open = external global [0 x i8]

declare void @use(ptr)
declare void @f()
declare i32 @rd(ptr) memory(read) nounwind willreturn
declare i32 @pure(i32) memory(none) nounwind willreturn

; Each use of undef may see other bits.
; CHECK: @src_undef_twice: pair: {{unknown|unsound}}
define i32 @src_undef_twice(i32 %x) {
  %z = freeze i32 %x
  ret i32 0
}
define i32 @tgt_undef_twice(i32 %x) {
  %u = add i32 undef, 0
  %z = sub i32 %u, %u
  ret i32 %z
}

; A branch on undef is UB.
; CHECK: @src_undef_branch: pair: {{unknown|unsound}}
define i8 @src_undef_branch() {
  ret i8 0
}
define i8 @tgt_undef_branch() {
  br i1 undef, label %a, label %b
a:
  ret i8 0
b:
  ret i8 0
}

; An alloca starts out undefined.
; CHECK: @src_noundef: pair: {{unknown|unsound}}
define i8 @src_noundef() {
  ret i8 0
}
define i8 @tgt_noundef() {
  %a = alloca i8
  %v = load i8, ptr %a, !noundef !{}
  ret i8 0
}

; It takes a freeze to fix its value.
; CHECK: @src_unfrozen: pair: {{unknown|unsound}}
define i8 @src_unfrozen() {
  %a = alloca i8
  %v = load i8, ptr %a
  %f = freeze i8 %v
  ret i8 %f
}
define i8 @tgt_unfrozen() {
  %a = alloca i8
  %v = load i8, ptr %a
  ret i8 %v
}

; A call that only reads can see poison in memory.
; CHECK: @src_poison_seen: pair: {{unknown|unsound}}
define i32 @src_poison_seen(ptr %p) {
  store i32 0, ptr %p
  %v = call i32 @rd(ptr %p)
  store i32 1, ptr %p
  ret i32 %v
}
define i32 @tgt_poison_seen(ptr %p) {
  store i32 poison, ptr %p
  %v = call i32 @rd(ptr %p)
  store i32 1, ptr %p
  ret i32 %v
}

; Or in an argument.
; CHECK: @src_poison_passed: pair: {{unknown|unsound}}
define i32 @src_poison_passed() {
  %v = call i32 @pure(i32 0)
  ret i32 %v
}
define i32 @tgt_poison_passed() {
  %v = call i32 @pure(i32 poison)
  ret i32 %v
}

; It needs the provenance of its argument.
; CHECK: @src_call_provenance: pair: {{unknown|unsound}}
define i32 @src_call_provenance(ptr %p) {
  %v = call i32 @rd(ptr %p)
  ret i32 %v
}
define i32 @tgt_call_provenance(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %n = getelementptr i8, ptr null, i64 %i
  %v = call i32 @rd(ptr %n)
  ret i32 %v
}

; A call without side effects may still have UB.
; CHECK: @src_new_call: pair: {{unknown|unsound}}
define i32 @src_new_call(i32 %x) {
  ret i32 0
}
define i32 @tgt_new_call(i32 %x) {
  %v = call i32 @pure(i32 %x)
  ret i32 0
}

; A call cannot read an alloca whose lifetime has ended.
; CHECK: @src_dead_alloca: pair: {{unknown|unsound}}
define i8 @src_dead_alloca(ptr %p) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 0
}
define i8 @tgt_dead_alloca(ptr %p) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr %a)
  ret i8 0
}

; A tail call cannot reach an alloca.
; CHECK: @src_tail: pair: {{unknown|unsound}}
define void @src_tail() {
  %a = alloca i32
  store i32 0, ptr %a
  call void @use(ptr %a)
  ret void
}
define void @tgt_tail() {
  %a = alloca i32
  store i32 0, ptr %a
  tail call void @use(ptr %a)
  ret void
}

; The callee may keep the pointer.
; CHECK: @src_call_captures: pair: {{unknown|unsound}}
define void @src_call_captures(ptr %q) {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use(ptr %a)
  call void @f()
  ret void
}
define void @tgt_call_captures(ptr %q) {
  %a = alloca i8
  store i8 1, ptr %a
  call void @use(ptr captures(none) %a)
  call void @f()
  ret void
}

; The function does keep it.
; CHECK: @src_captures: pair: {{unknown|unsound}}
define void @src_captures(ptr %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}
define void @tgt_captures(ptr captures(none) %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}

; A parameter cannot be read if it is writeonly.
; CHECK: @src_writeonly: pair: {{unknown|unsound}}
define i8 @src_writeonly(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_writeonly(ptr writeonly %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

; Nor can it be read before it is initialized.
; CHECK: @src_initializes: pair: {{unknown|unsound}}
define i8 @src_initializes(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_initializes(ptr initializes((0,1)) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

; The caller may look at the store.
; CHECK: @src_dead_on_return: pair: {{unknown|unsound}}
define void @src_dead_on_return(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_dead_on_return(ptr dead_on_return %p) {
  store i8 1, ptr %p
  ret void
}

; The callee may write.
; CHECK: @src_memory: pair: {{unknown|unsound}}
define void @src_memory(ptr %q) {
  call void @use(ptr %q)
  ret void
}
define void @tgt_memory(ptr %q) memory(read) {
  call void @use(ptr %q)
  ret void
}

; The sign of a zero matters.
; CHECK: @src_fast_math: pair: {{unknown|unsound}}
define float @src_fast_math(float %x, float %y) {
  %d = fadd float %x, %y
  ret float %d
}
define float @tgt_fast_math(float %x, float %y) {
  %d = fadd nsz float %x, %y
  ret float %d
}

; What an integer points to may be read-only.
; CHECK: @src_integer_store: pair: {{unknown|unsound}}
define void @src_integer_store(i64 %i) {
  %q = inttoptr i64 %i to ptr
  %v = load i8, ptr %q
  ret void
}
define void @tgt_integer_store(i64 %i) {
  %q = inttoptr i64 %i to ptr
  %v = load i8, ptr %q
  store i8 %v, ptr %q
  ret void
}

; A pointer from an integer reaches an object, and one from null does not.
; CHECK: @src_no_object: pair: {{unknown|unsound}}
define ptr @src_no_object(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  ret ptr %q
}
define ptr @tgt_no_object(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %q = getelementptr i8, ptr null, i64 %i
  ret ptr %q
}

; An array that is declared without a size may have any.
; CHECK: @src_open_ended: pair: {{unknown|unsound}}
define i8 @src_open_ended() {
  %v = load i8, ptr getelementptr (i8, ptr @open, i64 100000)
  ret i8 %v
}
define i8 @tgt_open_ended() {
  ret i8 0
}
