; subject: --passes separate-const-offset-from-gep
; %i = 127: the constant is moved out of a sign extension, though the add wraps.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i8 @f(ptr %a, i8 %i) {
  %next = add i8 %i, 1
  %wide = sext i8 %next to i64
  %p = getelementptr i8, ptr %a, i64 %wide
  %v = load i8, ptr %p
  ret i8 %v
}
