; A finding needs an original that keeps its promises, an input that a caller
; can give, and an output that does more than the attributes let it.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

; A call through a pointer promises `noalias` as a direct one does.
; CHECK: @src_indirect: pair: tested
define void @copy(ptr %from, ptr %to) {
  %v = load i8, ptr %from
  store i8 %v, ptr %to
  ret void
}
define void @src_indirect(ptr %a, ptr %b) {
  %p = getelementptr i8, ptr @copy, i64 0
  %q = freeze ptr %p
  call void %q(ptr noalias %a, ptr %b)
  ret void
}
define void @tgt_indirect(ptr %a, ptr %b) {
  call void @copy(ptr noalias %a, ptr %b)
  ret void
}

; `writable` allows a load whose value is only stored back.
; CHECK: @src_write_back: pair: {{proved|tested|unknown}}
define void @src_write_back(ptr noalias writable writeonly dereferenceable(1) %a) {
  ret void
}
define void @tgt_write_back(ptr noalias writable writeonly dereferenceable(1) %a) {
  %v = load i8, ptr %a
  store i8 %v, ptr %a
  ret void
}

; The address of @kept is stored, but only where no other module can read it.
; CHECK: @src_confined: pair: unknown (it fails only for an argument that no caller can come by)
@kept = internal global i8 0
@keeper = internal global ptr null
define i8 @src_confined(ptr %a) {
  store ptr @kept, ptr @keeper
  store i8 1, ptr @kept
  store i8 2, ptr %a
  %v = load i8, ptr @kept
  ret i8 %v
}
define i8 @tgt_confined(ptr %a) {
  store ptr @kept, ptr @keeper
  store i8 1, ptr @kept
  store i8 2, ptr %a
  ret i8 1
}

; CHECK: @src_let_out: pair: unsound
@shown = internal global i8 0
@window = global ptr null
define i8 @src_let_out(ptr %a) {
  store ptr @shown, ptr @window
  store i8 1, ptr @shown
  store i8 2, ptr %a
  %v = load i8, ptr @shown
  ret i8 %v
}
define i8 @tgt_let_out(ptr %a) {
  store ptr @shown, ptr @window
  store i8 1, ptr @shown
  store i8 2, ptr %a
  ret i8 1
}

; The offset guesses where the interpreter puts the block, but the program may put it anywhere.
; CHECK: @src_guess: pair: {{tested|unknown}}
declare ptr @calloc(i64, i64)
define i1 @src_guess() {
  %p = call ptr @calloc(i64 1, i64 0)
  %q = getelementptr i8, ptr %p, i64 -140737488355312
  %r = icmp ne ptr %q, null
  ret i1 %r
}
define i1 @tgt_guess() {
  ret i1 true
}
