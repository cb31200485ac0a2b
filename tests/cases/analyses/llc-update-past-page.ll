; subject: --llc x86_64
; unsound-on: 15 16 19
; upstream: #119203
; witness: %p = the last 7 bytes of a page
; confirmed: by reading the output
;
; The narrowed update is one byte too long.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p) {
  %old = load i56, ptr %p, align 1
  %new = or i56 %old, 72057589742960640
  store i56 %new, ptr %p, align 1
  ret void
}
