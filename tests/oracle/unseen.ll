; Differences that the original allows.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree

; A call that keeps to its arguments' memory follows no pointer that lies there.
; CHECK-LABEL: @src_behind: pair: {{unknown|tested|proved}}
define void @src_behind(ptr %p) {
  %local = alloca i8
  store i8 1, ptr %local
  store ptr %local, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret void
}
define void @tgt_behind(ptr %p) {
  %local = alloca i8
  store i8 2, ptr %local
  store ptr %local, ptr %p
  call void @use(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret void
}

; CHECK-LABEL: @src_behind_wrong: pair: unsound
define void @src_behind_wrong(ptr %p) {
  %local = alloca i8
  store i8 1, ptr %local
  store ptr %local, ptr %p
  call void @use(ptr %p)
  ret void
}
define void @tgt_behind_wrong(ptr %p) {
  %local = alloca i8
  store i8 2, ptr %local
  store ptr %local, ptr %p
  call void @use(ptr %p)
  ret void
}

; These bits are a pseudo-denormal, which folding makes a normal number.
; CHECK-LABEL: @src_encoding: pair: {{unknown|tested}}
define x86_fp80 @src_encoding() {
  %v = bitcast i80 9223372036854775808 to x86_fp80
  ret x86_fp80 %v
}
define x86_fp80 @tgt_encoding() {
  ret x86_fp80 0xK00018000000000000000
}

declare void @use(ptr)
