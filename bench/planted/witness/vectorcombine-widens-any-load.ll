; subject: --passes vector-combine
; The load of one float becomes a load of four, which may leave the object.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define <4 x float> @f(ptr %a) {
  %x = load float, ptr %a, align 16
  %v = insertelement <4 x float> poison, float %x, i64 0
  ret <4 x float> %v
}
