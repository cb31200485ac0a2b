; subject: --passes aggressive-instcombine
; %q is %p + 1: the two loads become one, which reads the high byte before it is stored.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i16 @f(ptr %p, ptr %q) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %p
  store i8 9, ptr %q
  %high = load i8, ptr %p1
  %low.wide = zext i8 %low to i16
  %high.wide = zext i8 %high to i16
  %shifted = shl i16 %high.wide, 8
  %v = or i16 %low.wide, %shifted
  ret i16 %v
}
