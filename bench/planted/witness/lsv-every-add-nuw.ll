; subject: --passes load-store-vectorizer
; %i = 255: the index wraps to 0, but the two loads are merged as neighbours.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i8 @f(ptr %a, i8 %i) {
  %next = add i8 %i, 1
  %wide = zext i8 %i to i64
  %wide.next = zext i8 %next to i64
  %p = getelementptr i8, ptr %a, i64 %wide
  %q = getelementptr i8, ptr %a, i64 %wide.next
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %v = sub i8 %x, %y
  ret i8 %v
}
