; subject: --passes load-store-vectorizer
; The second load joins the first, above a store that may overwrite it.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(ptr %a, ptr %b) {
  %x = load i32, ptr %a, align 8
  store i32 7, ptr %b
  %p = getelementptr inbounds i32, ptr %a, i64 1
  %y = load i32, ptr %p
  %v = add i32 %x, %y
  ret i32 %v
}
