; RUN: opt -S -passes=gvn < %s | FileCheck %s

define i32 @reload(ptr %p, i1 %c) {
; CHECK-LABEL: @reload(
; CHECK: phi i32
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}
