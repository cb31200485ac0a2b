; What a declared function may do to memory.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

@g = global i8 0
@hidden = internal global i8 0

; It may write whatever has escaped, unless it only reads.
; CHECK-LABEL: @src_read: pair: proved
define i8 @src_read(ptr %p) {
  store i8 77, ptr %p
  call void @any() memory(read)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_read(ptr %p) {
  store i8 77, ptr %p
  call void @any() memory(read)
  ret i8 77
}

; CHECK-LABEL: @src_read_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_read_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @any()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_read_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @any()
  ret i8 77
}

; argmem confines it to the objects of its arguments.
; CHECK-LABEL: @src_argmem: pair: proved
define i8 @src_argmem(ptr %p) {
  %a = alloca i8
  store i8 77, ptr %p
  call void @use(ptr %a) memory(argmem: readwrite)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_argmem(ptr %p) {
  %a = alloca i8
  store i8 77, ptr %p
  call void @use(ptr %a) memory(argmem: readwrite)
  ret i8 77
}

; CHECK-LABEL: @src_argmem_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_argmem_wrong(ptr %p) {
  %a = alloca i8
  store i8 77, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_argmem_wrong(ptr %p) {
  %a = alloca i8
  store i8 77, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite)
  ret i8 77
}

; readonly closes one argument.
; CHECK-LABEL: @src_readonly: pair: proved
define i8 @src_readonly(ptr %p) {
  store i8 77, ptr %p
  call void @use(ptr readonly %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_readonly(ptr %p) {
  store i8 77, ptr %p
  call void @use(ptr readonly %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret i8 77
}

; CHECK-LABEL: @src_readonly_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_readonly_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_readonly_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret i8 77
}

; A later call may write an alloca that an earlier one captured.
; CHECK-LABEL: @src_captured: pair: proved
define i8 @src_captured() {
  %a = alloca i8
  call void @use(ptr captures(none) %a)
  store i8 77, ptr %a
  call void @any()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_captured() {
  %a = alloca i8
  call void @use(ptr captures(none) %a)
  store i8 77, ptr %a
  call void @any()
  ret i8 77
}

; CHECK-LABEL: @src_captured_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_captured_wrong() {
  %a = alloca i8
  call void @use(ptr %a)
  store i8 77, ptr %a
  call void @any()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_captured_wrong() {
  %a = alloca i8
  call void @use(ptr %a)
  store i8 77, ptr %a
  call void @any()
  ret i8 77
}

; Or one whose address it can find in memory.
; CHECK-LABEL: @src_published: pair: unknown
define i8 @src_published(ptr %p) {
  %a = alloca i8
  %slot = alloca ptr
  store ptr %a, ptr %slot
  store i8 77, ptr %a
  call void @any()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_published(ptr %p) {
  %a = alloca i8
  %slot = alloca ptr
  store ptr %a, ptr %slot
  store i8 77, ptr %a
  call void @any()
  ret i8 77
}

; CHECK-LABEL: @src_published_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_published_wrong(ptr %p) {
  %a = alloca i8
  %slot = alloca ptr
  store ptr %a, ptr %p
  store i8 77, ptr %a
  call void @any()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_published_wrong(ptr %p) {
  %a = alloca i8
  %slot = alloca ptr
  store ptr %a, ptr %p
  store i8 77, ptr %a
  call void @any()
  ret i8 77
}

; A tail call leaves the allocas of its caller alone.
; CHECK-LABEL: @src_tail: pair: unknown
define i8 @src_tail(ptr %p, i1 %c) {
  %a = alloca i8
  %q = select i1 %c, ptr %a, ptr %p
  store i8 77, ptr %a
  tail call void @use(ptr %q)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_tail(ptr %p, i1 %c) {
  %a = alloca i8
  %q = select i1 %c, ptr %a, ptr %p
  store i8 77, ptr %a
  tail call void @use(ptr %q)
  ret i8 77
}

; CHECK-LABEL: @src_tail_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_tail_wrong(ptr %p, i1 %c) {
  %a = alloca i8
  %q = select i1 %c, ptr %a, ptr %p
  store i8 77, ptr %a
  call void @use(ptr %q)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_tail_wrong(ptr %p, i1 %c) {
  %a = alloca i8
  %q = select i1 %c, ptr %a, ptr %p
  store i8 77, ptr %a
  call void @use(ptr %q)
  ret i8 77
}

; Without a callback, it cannot reach an internal global whose address never left.
; CHECK-LABEL: @src_internal: pair: proved
define i8 @src_internal() {
  store i8 77, ptr @hidden
  call void @any() nocallback
  %v = load i8, ptr @hidden
  ret i8 %v
}
define i8 @tgt_internal() {
  store i8 77, ptr @hidden
  call void @any() nocallback
  ret i8 77
}

; CHECK-LABEL: @src_internal_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_internal_wrong() {
  store i8 77, ptr @g
  call void @any()
  %v = load i8, ptr @g
  ret i8 %v
}
define i8 @tgt_internal_wrong() {
  store i8 77, ptr @g
  call void @any()
  ret i8 77
}

; A store that it may read is not dead.
; CHECK-LABEL: @src_sees: pair: proved
define void @src_sees(ptr %p) {
  store i8 77, ptr %p
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}
define void @tgt_sees(ptr %p) {
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_sees_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_sees_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @any() nounwind
  store i8 2, ptr %p
  ret void
}
define void @tgt_sees_wrong(ptr %p) {
  call void @any() nounwind
  store i8 2, ptr %p
  ret void
}

declare void @any()
declare void @use(ptr)
