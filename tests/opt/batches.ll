; A crash, a hang or unreadable output costs only the function at fault.
; RUN: exits 1 ptrfuzz check --opt faulty-opt --passes gvn --timeout 1s %s | FileCheck %s

; CHECK:      @first: gvn: proved
; CHECK-NEXT: @crashes: gvn: crash (the subject died of SIGABRT: LLVM ERROR: planted)
; CHECK-NEXT: @unchanged: gvn: no-claim
; CHECK-NEXT: @futuristic: gvn: unsupported ({{.*}}ret twisted i32
; CHECK-NEXT: @structs: gvn: proved
; CHECK-NEXT: @hangs: gvn: crash (the subject ran for more than 1 s
; CHECK-NEXT: @library: gvn: proved

%pair = type { i32, i32 }

@shared = global i32 0

define i32 @first() {
  store i32 1, ptr @shared
  %v = load i32, ptr @shared
  ret i32 %v
}

define void @crashes() {
  ret void
}

define i32 @unchanged() {
  %v = load i32, ptr @shared
  ret i32 %v
}

define i32 @futuristic() {
  ret i32 0
}

; A named type is the same type on both sides.
define %pair @structs(ptr %p, %pair %x) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  %y = insertvalue %pair %x, i32 %v, 0
  %z = call %pair @opaque(%pair %y)
  ret %pair %z
}

define void @hangs() {
  ret void
}

; The pass still knows a library function by its name.
define i32 @library() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i32, ptr %p
  ret i32 %v
}

declare %pair @opaque(%pair)
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1)

; The names that a batch gives to globals do not show.
; RUN: ptrfuzz check --opt opt-22 --analysis memoryssa --emit-claims %s \
; RUN:   | FileCheck %s --check-prefix=NAMES --implicit-check-not=.program
; NAMES: !"`store i32 1, ptr @shared
