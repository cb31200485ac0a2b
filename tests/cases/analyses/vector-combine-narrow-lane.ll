; subject: --passes vector-combine
; unsound-on: 15 16 19 22
; witness: %lane = 8
; confirmed: by reading the output
;
; The number of a lane is unsigned, and the GEP that takes its place extends it by its sign.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %a, i8 %x, i4 noundef %lane) {
  %in = urem i4 %lane, 15
  %old = load <15 x i8>, ptr %a, align 1
  %new = insertelement <15 x i8> %old, i8 %x, i4 %in
  store <15 x i8> %new, ptr %a, align 1
  ret void
}
