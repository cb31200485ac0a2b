; A call that is the first to get a pointer has only the rights of that
; argument. Later calls may find the object by themselves.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

declare void @take(ptr)
declare void @any()

; CHECK-LABEL: @src_readonly: pair: proved
define i8 @src_readonly() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr readonly %x)
  %v = load i8, ptr %x
  ret i8 %v
}
define i8 @tgt_readonly() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr readonly %x)
  ret i8 1
}

; CHECK-LABEL: @src_readonly_wrong: pair: unsound
define i8 @src_readonly_wrong() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr readonly %x)
  call void @take(ptr readonly %x)
  %v = load i8, ptr %x
  ret i8 %v
}
define i8 @tgt_readonly_wrong() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr readonly %x)
  call void @take(ptr readonly %x)
  ret i8 1
}

; CHECK-LABEL: @src_writeonly: pair: proved
define void @src_writeonly() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr writeonly %x)
  ret void
}
define void @tgt_writeonly() {
  %x = alloca i8
  call void @take(ptr writeonly %x)
  ret void
}

; CHECK-LABEL: @src_writeonly_wrong: pair: unsound
define void @src_writeonly_wrong() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @take(ptr writeonly %x)
  call void @any()
  ret void
}
define void @tgt_writeonly_wrong() {
  %x = alloca i8
  store i8 2, ptr %x
  call void @take(ptr writeonly %x)
  call void @any()
  ret void
}

; CHECK-LABEL: @src_noalias: pair: proved
define i8 @src_noalias(ptr noalias %p) {
  store i8 1, ptr %p
  call void @take(ptr readonly %p)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_noalias(ptr noalias %p) {
  store i8 1, ptr %p
  call void @take(ptr readonly %p)
  ret i8 1
}

; CHECK-LABEL: @src_noalias_wrong: pair: unsound
define i8 @src_noalias_wrong(ptr noalias %p) {
  store i8 1, ptr %p
  call void @take(ptr readonly %p)
  call void @any()
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_noalias_wrong(ptr noalias %p) {
  store i8 1, ptr %p
  call void @take(ptr readonly %p)
  call void @any()
  ret i8 1
}

; The call may not read the box, so it does not get what lies in it.
; CHECK-LABEL: @src_boxed: pair: unknown
define i8 @src_boxed() {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @take(ptr writeonly %box)
  %v = load i8, ptr %x
  ret i8 %v
}
define i8 @tgt_boxed() {
  %box = alloca ptr
  call void @take(ptr writeonly %box)
  ret i8 1
}

; CHECK-LABEL: @src_boxed_wrong: pair: unsound
define i8 @src_boxed_wrong() {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @take(ptr readonly %box)
  %v = load i8, ptr %x
  ret i8 %v
}
define i8 @tgt_boxed_wrong() {
  %x = alloca i8
  %box = alloca ptr
  store i8 1, ptr %x
  store ptr %x, ptr %box
  call void @take(ptr readonly %box)
  ret i8 1
}
