; The objects that a function makes, and the globals of its module.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

@count = internal global i8 0
@shared = global i8 0
@table = constant [2 x i8] [i8 3, i8 4]
@open = global [2 x i8] [i8 3, i8 4]

; calloc gives zeros, whatever a witness says of that address.
; CHECK-LABEL: @src_calloc: pair: proved
define i32 @src_calloc() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_calloc() {
  ret i32 0
}

; CHECK-LABEL: @src_calloc_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i32 @src_calloc_wrong() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_calloc_wrong() {
  ret i32 1
}

; The contents of an allocation count once the caller can see it.
; CHECK-LABEL: @src_escapes: pair: proved
define ptr @src_escapes() {
  %p = call ptr @malloc(i64 1)
  store i8 77, ptr %p
  ret ptr null
}
define ptr @tgt_escapes() {
  %p = call ptr @malloc(i64 1)
  store i8 78, ptr %p
  ret ptr null
}

; CHECK-LABEL: @src_escapes_wrong: pair: unsound
; CHECK: cause: memory-differs
define ptr @src_escapes_wrong() {
  %p = call ptr @malloc(i64 1)
  store i8 77, ptr %p
  ret ptr %p
}
define ptr @tgt_escapes_wrong() {
  %p = call ptr @malloc(i64 1)
  store i8 78, ptr %p
  ret ptr %p
}

; A freed object may not be used.
; CHECK-LABEL: @src_freed: pair: proved
define void @src_freed() {
  ret void
}
define void @tgt_freed() {
  %p = call ptr @malloc(i64 1)
  store i8 0, ptr %p
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @src_freed_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_freed_wrong() {
  ret void
}
define void @tgt_freed_wrong() {
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  store i8 0, ptr %p
  ret void
}

; Allocas may lie in any order, but never at one address.
; CHECK-LABEL: @src_apart: pair: unknown
define i1 @src_apart() {
  %a = alloca i8
  %b = alloca i8
  %r = icmp ult ptr %a, %b
  ret i1 %r
}
define i1 @tgt_apart() {
  ret i1 true
}

; CHECK-LABEL: @src_apart_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_apart_wrong() {
  %a = alloca i8
  %b = alloca i8
  %r = icmp eq ptr %a, %b
  ret i1 %r
}
define i1 @tgt_apart_wrong() {
  ret i1 true
}

; Only a constant is sure to hold its initializer.
; CHECK-LABEL: @src_constant: pair: proved
define i8 @src_constant() {
  %v = load i8, ptr @table
  ret i8 %v
}
define i8 @tgt_constant() {
  ret i8 3
}

; CHECK-LABEL: @src_constant_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_constant_wrong() {
  %v = load i8, ptr @open
  ret i8 %v
}
define i8 @tgt_constant_wrong() {
  ret i8 3
}

; An internal global has only the values that its module gives it.
; CHECK-LABEL: @src_internal: pair: unknown
define i8 @src_internal() {
  %v = load i8, ptr @count
  store i8 1, ptr @count
  %r = lshr i8 %v, 1
  ret i8 %r
}
define i8 @tgt_internal() {
  store i8 1, ptr @count
  ret i8 0
}

; CHECK-LABEL: @src_internal_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_internal_wrong() {
  %v = load i8, ptr @shared
  store i8 1, ptr @shared
  %r = lshr i8 %v, 1
  ret i8 %r
}
define i8 @tgt_internal_wrong() {
  store i8 1, ptr @shared
  ret i8 0
}

declare noalias ptr @malloc(i64)
declare noalias ptr @calloc(i64, i64)
declare void @free(ptr)
