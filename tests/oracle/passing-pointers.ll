; A pointer to a function's own object may be compared where nothing can follow
; it. The object's contents do not count there, nor at a later meeting.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

declare ptr @malloc(i64)
declare void @reads_arguments(ptr, ptr) memory(argmem: read, inaccessiblemem: readwrite)
declare void @reads_all(ptr, ptr)
declare void @takes_copy(ptr) memory(argmem: read, inaccessiblemem: readwrite)

; CHECK-LABEL: @src_volatile: pair: proved
define void @src_volatile(ptr %a) {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  store volatile ptr %p, ptr %a
  store i64 2, ptr %a
  ret void
}
define void @tgt_volatile(ptr %a) {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  store volatile ptr %p, ptr %a
  store i64 2, ptr %a
  ret void
}

; Here the pointer stays in the caller's memory.
; CHECK-LABEL: @src_volatile_wrong: pair: unsound
define void @src_volatile_wrong(ptr %a) {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  store volatile ptr %p, ptr %a
  ret void
}
define void @tgt_volatile_wrong(ptr %a) {
  %p = call ptr @malloc(i64 1)
  store i8 2, ptr %p
  store volatile ptr %p, ptr %a
  ret void
}

; What a byval copy points to is not the memory of an argument.
; CHECK-LABEL: @src_byval: pair: tested
define void @src_byval(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @reads_arguments(ptr byval(ptr) %box, ptr %a)
  ret void
}
define void @tgt_byval(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store ptr %x, ptr %box
  call void @reads_arguments(ptr byval(ptr) %box, ptr %a)
  ret void
}

; CHECK-LABEL: @src_byval_wrong: pair: unsound
define void @src_byval_wrong(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @reads_all(ptr byval(ptr) %box, ptr %a)
  ret void
}
define void @tgt_byval_wrong(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store i8 2, ptr %x
  store ptr %x, ptr %box
  call void @reads_all(ptr byval(ptr) %box, ptr %a)
  ret void
}

; CHECK-LABEL: @src_tagged: pair: tested
define void @src_tagged(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @takes_copy(ptr byval(ptr) %box), !tbaa !0
  call void @reads_all(ptr %a, ptr %a)
  ret void
}
define void @tgt_tagged(ptr %a) {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @takes_copy(ptr byval(ptr) %box), !tbaa !0
  call void @reads_all(ptr %a, ptr %a)
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"pointer", !2, i64 0}
!2 = !{!"root"}
