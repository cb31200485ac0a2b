; GlobalOpt runs the constructor, and puts its store into the initializer. That
; is no wrong result, and it keeps no other function from being judged.
; RUN: ptrfuzz check --passes globalopt %s | FileCheck %s

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
@set = internal global i32 0
@untouched = internal global i32 4

define internal void @init() {
  store i32 7, ptr @set
  ret void
}

; CHECK: @reads_set: globalopt: unsupported (a global whose constructor the pass has run)
define i32 @reads_set() {
  %v = load i32, ptr @set
  ret i32 %v
}

; CHECK: @reads_untouched: globalopt: proved
define i32 @reads_untouched() {
  %v = load i32, ptr @untouched
  ret i32 %v
}
