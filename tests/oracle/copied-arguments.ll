; A call that can only read an argument, and cannot learn its address, may be
; given any object with the same contents.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

declare void @take(ptr)
declare void @take2(ptr, ptr)

; CHECK-LABEL: @src_kept_later: pair: unknown
define void @src_kept_later(ptr noalias %p) {
  %x = alloca i8
  %v = load i8, ptr %p
  store i8 %v, ptr %x
  call void @take(ptr noalias readonly captures(none) %x)
  store i8 7, ptr %x
  call void @take(ptr %x)
  ret void
}
define void @tgt_kept_later(ptr noalias %p) {
  %x = alloca i8
  call void @take(ptr noalias readonly captures(none) %p)
  store i8 7, ptr %x
  call void @take(ptr %x)
  ret void
}

; CHECK-LABEL: @src_kept_earlier: pair: unknown
define void @src_kept_earlier() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %y
  store i8 1, ptr %x
  call void @take(ptr noalias readonly captures(none) %x)
  ret void
}
define void @tgt_kept_earlier() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %y
  store i8 1, ptr %x
  call void @take(ptr noalias readonly captures(none) %y)
  ret void
}

; CHECK-LABEL: @src_contents_wrong: pair: unsound
define void @src_contents_wrong() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr noalias readonly captures(none) %x)
  ret void
}
define void @tgt_contents_wrong() {
  %y = alloca i8
  store i8 2, ptr %y
  call void @take(ptr noalias readonly captures(none) %y)
  ret void
}

; Here the callee can compare the address with the one that it has kept.
; CHECK-LABEL: @src_address_wrong: pair: unsound
define void @src_address_wrong() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %y
  store i8 1, ptr %x
  call void @take(ptr readonly %x)
  ret void
}
define void @tgt_address_wrong() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %y
  store i8 1, ptr %x
  call void @take(ptr readonly %y)
  ret void
}

; And here it can write the object through that address.
; CHECK-LABEL: @src_written_wrong: pair: unsound
define void @src_written_wrong() {
  %x = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %x
  call void @take(ptr readonly captures(none) %x)
  ret void
}
define void @tgt_written_wrong() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr %x)
  store i8 1, ptr %y
  store i8 1, ptr %x
  call void @take(ptr readonly captures(none) %y)
  ret void
}

; CHECK-LABEL: @src_distance_wrong: pair: unsound
define void @src_distance_wrong() {
  %x = alloca [4 x i8]
  %next = getelementptr i8, ptr %x, i64 1
  call void @take2(ptr %x, ptr %next)
  ret void
}
define void @tgt_distance_wrong() {
  %x = alloca [4 x i8]
  %next = getelementptr i8, ptr %x, i64 2
  call void @take2(ptr %x, ptr %next)
  ret void
}

; An object that one call only borrows may be another one at the next call.
; CHECK-LABEL: @src_borrowed: pair: unknown
define void @src_borrowed() {
  %x = alloca i8
  call void @take(ptr captures(none) %x)
  store i8 7, ptr %x
  call void @take(ptr %x)
  ret void
}
define void @tgt_borrowed() {
  %x = alloca i8
  %y = alloca i8
  call void @take(ptr captures(none) %y)
  store i8 7, ptr %x
  call void @take(ptr %x)
  ret void
}

; The copy has only the first half of the pointer.
; CHECK-LABEL: @src_half: pair: tested
define void @src_half(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @take(ptr byval(i32) %box)
  ret void
}
define void @tgt_half(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  %rest = getelementptr i8, ptr %box, i64 4
  store i32 -1, ptr %rest
  call void @take(ptr byval(i32) %box)
  ret void
}

; CHECK-LABEL: @src_half_wrong: pair: unsound
define void @src_half_wrong(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @take(ptr byval(i32) %box)
  ret void
}
define void @tgt_half_wrong(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  store i32 -1, ptr %box
  call void @take(ptr byval(i32) %box)
  ret void
}
