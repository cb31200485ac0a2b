; Markers in several functions, in an open and in a closed world.
; RUN: rm -rf %t && split-file %s %t && cd %t

; An internal function is judged through its callers, and no other caller counts.
; RUN: cat markers.ll inner.ll | ptrfuzz check - | FileCheck %s --check-prefix=INNER
; INNER:     @main: markers: tested
; INNER-NOT: @f
; RUN: sed 's/ptr %%b)/ptr %%a)/' markers.ll inner.ll | exits 1 ptrfuzz check - | grep noalias-overlaps
; RUN: sed 's/internal //' markers.ll inner.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=OPEN
; OPEN: @f: markers: unsound
; OPEN: @main: markers: tested

; Sites of two functions are compared in any two executions.
; RUN: cat markers.ll apart.ll | ptrfuzz check - | grep '@main: markers: tested'
; RUN: sed 's/load i32, ptr %%b/load i32, ptr %%a/' markers.ll apart.ll | exits 1 ptrfuzz check - | grep noalias-overlaps
; RUN: sed 's/noalias(i32 0, i32 1)/noalias(i32 5, i32 1)/' markers.ll apart.ll | exits 2 ptrfuzz check - 2>&1 | grep 'there is no site 5'

; Two sites of one function are compared within one call, unless the world is closed.
; RUN: cat markers.ll twice.ll | ptrfuzz check - | grep '@start: markers: tested'
; RUN: sed 's/; closed/call void (...) @ptrfuzz.closed()/' markers.ll twice.ll | exits 1 ptrfuzz check - | grep noalias-overlaps

; In a closed world the globals hold their initializers.
; RUN: cat markers.ll sets.ll | ptrfuzz check - | grep '@start: markers: tested'
; RUN: sed '/call.*closed/d' markers.ll sets.ll | exits 1 ptrfuzz check - | grep pointee-missed
; RUN: sed 's/ptr %%p, i32 0, i32 2/ptr %%p, i32 0/' markers.ll sets.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=SET
; SET:      cause:   pointee-missed
; SET-NEXT: claim:   %p in @start points to only @a
; SET:      but:     it points to byte 4 of %local in @start
; RUN: sed 's/ptr %%callee, i32 3/ptr %%callee/' markers.ll sets.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=CALL
; CALL:      cause:   callee-missed
; CALL:      but:     it calls @nothing
; RUN: sed 's/ptr %%callee, i32 3/ptr %%callee, i32 9/' markers.ll sets.ll | exits 2 ptrfuzz check - 2>&1 | grep 'there is no object 9'

;--- markers.ll
declare void @ptrfuzz.site(...)
declare void @ptrfuzz.noalias(...)
declare void @ptrfuzz.closed(...)
declare void @ptrfuzz.object(...)
declare void @ptrfuzz.pointsto(...)
declare void @ptrfuzz.callee(...)

;--- inner.ll
define internal i32 @f(ptr %p, ptr %q) {
  call void (...) @ptrfuzz.noalias(i32 0, i32 1)
  call void (...) @ptrfuzz.site(i32 0)
  store i32 1, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  %r = call i32 @f(ptr %a, ptr %b)
  ret i32 0
}

;--- apart.ll
define internal void @set(ptr %p) {
  call void (...) @ptrfuzz.site(i32 0)
  store i32 1, ptr %p
  ret void
}

define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  call void @set(ptr %a)
  call void (...) @ptrfuzz.noalias(i32 0, i32 1)
  call void (...) @ptrfuzz.site(i32 1)
  %v = load i32, ptr %b
  ret i32 0
}

;--- twice.ll
define internal void @both(ptr %p, ptr %q) {
  call void (...) @ptrfuzz.noalias(i32 0, i32 1)
  call void (...) @ptrfuzz.site(i32 0)
  store i32 1, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i32 2, ptr %q
  ret void
}

define void @start() {
  ; closed
  %a = alloca i32
  %b = alloca i32
  call void @both(ptr %a, ptr %b)
  call void @both(ptr %b, ptr %a)
  ret void
}

;--- sets.ll
@a = global i32 0
@b = global i32 0
@slot = global ptr @a
@table = constant ptr @nothing

define internal void @nothing() {
  ret void
}

define void @start(i1 %c) {
  call void (...) @ptrfuzz.closed()
  call void (...) @ptrfuzz.object(i32 0, ptr @a)
  call void (...) @ptrfuzz.object(i32 1, ptr @b)
  call void (...) @ptrfuzz.object(i32 3, ptr @nothing)
  %local = alloca [2 x i32]
  call void (...) @ptrfuzz.object(i32 2, ptr %local)
  %second = getelementptr i32, ptr %local, i64 1
  %loaded = load ptr, ptr @slot
  %p = select i1 %c, ptr %loaded, ptr %second
  call void (...) @ptrfuzz.pointsto(ptr %p, i32 0, i32 2)
  store i32 1, ptr %p
  store i32 2, ptr @b
  %callee = load ptr, ptr @table
  call void (...) @ptrfuzz.callee(ptr %callee, i32 3)
  call void %callee()
  ret void
}
