; A pointer reaches only the object that it is based on, and its flags speak of
; that object.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

@g = global i32 0
@h = global i32 0

; inbounds allows the end of the object, and no more.
; CHECK-LABEL: @src_inbounds: pair: proved
define ptr @src_inbounds() {
  %p = getelementptr i8, ptr @g, i64 4
  ret ptr %p
}
define ptr @tgt_inbounds() {
  %p = getelementptr inbounds i8, ptr @g, i64 4
  ret ptr %p
}

; CHECK-LABEL: @src_inbounds_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr @src_inbounds_wrong() {
  %p = getelementptr i8, ptr @g, i64 5
  ret ptr %p
}
define ptr @tgt_inbounds_wrong() {
  %p = getelementptr inbounds i8, ptr @g, i64 5
  ret ptr %p
}

; Every step of an inbounds address must be in bounds.
; CHECK-LABEL: @src_steps: pair: proved
define ptr @src_steps() {
  ret ptr @g
}
define ptr @tgt_steps() {
  %p = getelementptr inbounds [4 x i8], ptr @g, i64 1, i64 -4
  ret ptr %p
}

; CHECK-LABEL: @src_steps_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr @src_steps_wrong() {
  ret ptr @g
}
define ptr @tgt_steps_wrong() {
  %p = getelementptr inbounds [4 x i8], ptr @g, i64 2, i64 -8
  ret ptr %p
}

; nuw forbids a negative offset, and nusw does not.
; CHECK-LABEL: @src_negative: pair: proved
define ptr @src_negative() {
  %p = getelementptr i8, ptr @g, i64 -1
  ret ptr %p
}
define ptr @tgt_negative() {
  %p = getelementptr nusw i8, ptr @g, i64 -1
  ret ptr %p
}

; CHECK-LABEL: @src_negative_wrong: pair: unsound
; CHECK: cause: new-poison
define ptr @src_negative_wrong() {
  %p = getelementptr i8, ptr @g, i64 -1
  ret ptr %p
}
define ptr @tgt_negative_wrong() {
  %p = getelementptr nuw i8, ptr @g, i64 -1
  ret ptr %p
}

; The right address is not enough for an access.
; CHECK-LABEL: @src_access: pair: proved
define void @src_access() {
  store i32 1, ptr @h
  ret void
}
define void @tgt_access() {
  %from = ptrtoint ptr @h to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @h, i64 %gap
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @src_access_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_access_wrong() {
  store i32 1, ptr @h
  ret void
}
define void @tgt_access_wrong() {
  %from = ptrtoint ptr @g to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @g, i64 %gap
  store i32 1, ptr %p
  ret void
}

; Nor is it enough for a result.
; CHECK-LABEL: @src_result: pair: proved
define ptr @src_result() {
  ret ptr @h
}
define ptr @tgt_result() {
  %from = ptrtoint ptr @h to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @h, i64 %gap
  ret ptr %p
}

; CHECK-LABEL: @src_result_wrong: pair: unsound
; CHECK: cause: provenance-lost
define ptr @src_result_wrong() {
  ret ptr @h
}
define ptr @tgt_result_wrong() {
  %from = ptrtoint ptr @g to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @g, i64 %gap
  ret ptr %p
}

; A pointer made from an integer reaches the object at its address.
; CHECK-LABEL: @src_integer: pair: unknown
define void @src_integer() {
  store i32 1, ptr @h
  ret void
}
define void @tgt_integer() {
  %i = ptrtoint ptr @h to i64
  %p = inttoptr i64 %i to ptr
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @src_integer_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_integer_wrong() {
  store i32 1, ptr @h
  ret void
}
define void @tgt_integer_wrong() {
  %i = ptrtoint ptr @g to i64
  %p = inttoptr i64 %i to ptr
  store i32 1, ptr %p
  ret void
}

; Provenance lasts in memory.
; CHECK-LABEL: @src_memory: pair: proved
define void @src_memory(ptr %slot) {
  store ptr @h, ptr %slot
  ret void
}
define void @tgt_memory(ptr %slot) {
  %from = ptrtoint ptr @h to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @h, i64 %gap
  store ptr %p, ptr %slot
  ret void
}

; CHECK-LABEL: @src_memory_wrong: pair: unsound
; CHECK: cause: provenance-lost
define void @src_memory_wrong(ptr %slot) {
  store ptr @h, ptr %slot
  ret void
}
define void @tgt_memory_wrong(ptr %slot) {
  %from = ptrtoint ptr @g to i64
  %to = ptrtoint ptr @h to i64
  %gap = sub i64 %to, %from
  %p = getelementptr i8, ptr @g, i64 %gap
  store ptr %p, ptr %slot
  ret void
}

; Two arguments may point into one object; an alloca is apart from both.
; CHECK-LABEL: @src_arguments: pair: proved
define i8 @src_arguments(ptr %p, ptr %q) {
  %a = alloca i8
  store i8 1, ptr %p
  store i8 2, ptr %a
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_arguments(ptr %p, ptr %q) {
  store i8 1, ptr %p
  ret i8 1
}

; CHECK-LABEL: @src_arguments_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_arguments_wrong(ptr %p, ptr %q) {
  %a = alloca i8
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_arguments_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}
