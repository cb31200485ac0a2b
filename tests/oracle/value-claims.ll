; Claims about values and pointers.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree

; Nothing is claimed of poison.
; CHECK-LABEL: @holds: markers: proved
define void @holds(i8 %x) {
  %y = add nuw i8 %x, 1
  %c = icmp ne i8 %y, 0
  call void (...) @ptrfuzz.holds(i8 0, i1 %c, i8 %y)
  ret void
}

; CHECK-LABEL: @holds_wrong: markers: unsound
; CHECK: cause: false-fact
; CHECK: but: %y is 0
define void @holds_wrong(i8 %x) {
  %y = add i8 %x, 1
  %c = icmp ne i8 %y, 0
  call void (...) @ptrfuzz.holds(i8 0, i1 %c, i8 %y)
  ret void
}

; Of two that break, the one with the lower rank is reported.
; CHECK-LABEL: @ranks: markers: unsound
; CHECK: cause: false-fact
; CHECK: but: %y is
define void @ranks(i8 %x, i8 %y) {
  call void (...) @ptrfuzz.holds(i8 1, i1 false, i8 %x)
  call void (...) @ptrfuzz.holds(i8 0, i1 false, i8 %y)
  ret void
}

; CHECK-LABEL: @loadable: markers: proved
define void @loadable(ptr dereferenceable(8) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  call void (...) @ptrfuzz.dereferenceable(ptr %q, i64 4)
  ret void
}

; CHECK-LABEL: @loadable_wrong: markers: unsound
; CHECK: cause: not-dereferenceable
define void @loadable_wrong(ptr dereferenceable(8) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  call void (...) @ptrfuzz.dereferenceable(ptr %q, i64 5)
  ret void
}

; A load of poison would be UB.
; CHECK-LABEL: @loadable_poison: markers: unsound
; CHECK: cause: not-dereferenceable
define void @loadable_poison(ptr dereferenceable(8) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %r = getelementptr nuw i8, ptr %q, i64 -4
  call void (...) @ptrfuzz.dereferenceable(ptr %r, i64 4)
  ret void
}

; CHECK-LABEL: @freed: markers: unsound
; CHECK: cause: not-dereferenceable
define void @freed() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  call void (...) @ptrfuzz.dereferenceable(ptr %p, i64 4)
  ret void
}

; CHECK-LABEL: @size: markers: proved
define void @size(i1 %c) {
  %a = alloca [4 x i8]
  %b = alloca [8 x i8]
  %p = select i1 %c, ptr %a, ptr %b
  call void (...) @ptrfuzz.size(ptr %p, i64 4, i64 8)
  ret void
}

; CHECK-LABEL: @size_small: markers: unsound
; CHECK: cause: size-wrong
define void @size_small(i1 %c) {
  %a = alloca [4 x i8]
  %b = alloca [8 x i8]
  %p = select i1 %c, ptr %a, ptr %b
  call void (...) @ptrfuzz.size(ptr %p, i64 5, i64 8)
  ret void
}

; CHECK-LABEL: @size_large: markers: unsound
; CHECK: cause: size-wrong
define void @size_large(i1 %c) {
  %a = alloca [4 x i8]
  %b = alloca [8 x i8]
  %p = select i1 %c, ptr %a, ptr %b
  call void (...) @ptrfuzz.size(ptr %p, i64 4, i64 7)
  ret void
}

; Ahead of its object, a pointer has no size.
; CHECK-LABEL: @size_ahead: markers: proved
define void @size_ahead() {
  %a = alloca [4 x i8]
  %p = getelementptr i8, ptr %a, i64 -1
  call void (...) @ptrfuzz.size(ptr %p, i64 4, i64 4)
  ret void
}

; CHECK-LABEL: @based: markers: proved
define void @based(i1 %c, ptr %a, ptr %b, i64 %k) {
  %p = select i1 %c, ptr %a, ptr %b
  %q = getelementptr i8, ptr %p, i64 %k
  call void (...) @ptrfuzz.based(ptr %q, ptr %a, ptr %b)
  ret void
}

; CHECK-LABEL: @based_wrong: markers: unsound
; CHECK: cause: object-missed
define void @based_wrong(i1 %c, ptr %a, ptr %b) {
  %p = select i1 %c, ptr %a, ptr %b
  call void (...) @ptrfuzz.based(ptr %p, ptr %a)
  ret void
}

; Z3 does not follow captures.
; CHECK-LABEL: @lent: markers: tested
define void @lent() {
  %a = alloca i8
  call void @use(ptr captures(none) %a)
  call void (...) @ptrfuzz.uncaptured(ptr %a)
  ret void
}

; CHECK-LABEL: @kept: markers: unsound
; CHECK: cause: capture-missed
define void @kept() {
  %a = alloca i8
  call void @use(ptr %a)
  call void (...) @ptrfuzz.uncaptured(ptr %a)
  ret void
}

; CHECK-LABEL: @stored: markers: unsound
; CHECK: cause: capture-missed
define void @stored(ptr %out) {
  %a = alloca i8
  store ptr %a, ptr %out
  call void (...) @ptrfuzz.uncaptured(ptr %a)
  ret void
}

; CHECK-LABEL: @returned: markers: unsound
; CHECK: cause: capture-missed
define ptr @returned() {
  %a = call ptr @malloc(i64 4)
  call void (...) @ptrfuzz.uncaptured(ptr %a, ptr %a)
  ret ptr %a
}

declare void @use(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @ptrfuzz.holds(...)
declare void @ptrfuzz.dereferenceable(...)
declare void @ptrfuzz.size(...)
declare void @ptrfuzz.based(...)
declare void @ptrfuzz.uncaptured(...)
