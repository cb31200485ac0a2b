; Nothing can look into an object that is gone.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

@slot = global ptr null

declare void @throws() memory(inaccessiblemem: readwrite)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i8 @looks() nounwind willreturn memory(read)

; CHECK-LABEL: @src_unwound: pair: proved
define void @src_unwound() {
  %x = alloca i8
  store i8 1, ptr %x
  store ptr %x, ptr @slot
  call void @throws()
  ret void
}
define void @tgt_unwound() {
  %x = alloca i8
  store ptr %x, ptr @slot
  call void @throws()
  ret void
}

; CHECK-LABEL: @src_unwound_wrong: pair: unsound
define void @src_unwound_wrong() {
  %x = call ptr @malloc(i64 1)
  store i8 1, ptr %x
  store ptr %x, ptr @slot
  call void @throws()
  store i8 3, ptr %x
  ret void
}
define void @tgt_unwound_wrong() {
  %x = call ptr @malloc(i64 1)
  store i8 2, ptr %x
  store ptr %x, ptr @slot
  call void @throws()
  store i8 3, ptr %x
  ret void
}

; CHECK-LABEL: @src_freed: pair: tested
define i8 @src_freed(ptr %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  %v = call i8 @looks()
  ret i8 %v
}
define i8 @tgt_freed(ptr %p) {
  call void @free(ptr %p)
  %v = call i8 @looks()
  ret i8 %v
}

; CHECK-LABEL: @src_freed_wrong: pair: unsound
define i8 @src_freed_wrong(ptr %p) {
  store i8 1, ptr %p
  %v = call i8 @looks()
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_freed_wrong(ptr %p) {
  %v = call i8 @looks()
  call void @free(ptr %p)
  ret i8 %v
}
