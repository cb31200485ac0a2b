; A subject sees one function and what it needs. A global that other code uses
; is no longer private, or a pass would take its first value for its only one.
; RUN: ptrfuzz check --emit-claims --passes 'default<O1>' %s | FileCheck %s --implicit-check-not=@unrelated

@shared = internal global i32 1
@own = internal global i32 2
@unrelated = global i32 3

; CHECK-LABEL: extract.ll: @read: default<O1>
; CHECK:       @shared = {{.*}}global i32 1
; CHECK:       %a = load i32, ptr @shared
; CHECK-NEXT:  %sum = add i32 %a, 2
define internal i32 @read() {
  %a = load i32, ptr @shared
  %b = load i32, ptr @own
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @write(i32 %v) {
  store i32 %v, ptr @shared
  ret void
}
