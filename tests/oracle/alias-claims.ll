; Alias answers.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; The last byte counts.
; CHECK-LABEL: @apart: markers: proved
define void @apart(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 4
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @apart_wrong: markers: unsound
; CHECK: cause: noalias-overlaps
define void @apart_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 3
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; An even multiple never comes near an odd offset. For an odd one, the witness is a
; modular inverse.
; CHECK-LABEL: @inverse: markers: proved
define void @inverse(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  %scaled = mul i64 %n, 1000002
  %offset = add i64 %scaled, 1
  %p = getelementptr i8, ptr %a, i64 %offset
  call void (...) @ptrfuzz.site(i64 0)
  store i8 1, ptr %a
  call void (...) @ptrfuzz.site(i64 1)
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @inverse_wrong: markers: unsound
; CHECK: cause: noalias-overlaps
define void @inverse_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  %scaled = mul i64 %n, 1000003
  %offset = add i64 %scaled, 1
  %p = getelementptr i8, ptr %a, i64 %offset
  call void (...) @ptrfuzz.site(i64 0)
  store i8 1, ptr %a
  call void (...) @ptrfuzz.site(i64 1)
  store i8 2, ptr %p
  ret void
}

; Two reads may overlap.
; CHECK-LABEL: @reads: markers: proved
define void @reads(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %a
  call void (...) @ptrfuzz.site(i64 1)
  %w = load i8, ptr %b
  ret void
}

; CHECK-LABEL: @reads_wrong: markers: unsound
; CHECK: cause: noalias-overlaps
define void @reads_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noalias(i64 0, i64 1)
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %a
  call void (...) @ptrfuzz.site(i64 1)
  store i8 0, ptr %b
  ret void
}

; MustAlias is about the start alone.
; CHECK-LABEL: @same: markers: proved
define void @same(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.mustalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 0
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @same_wrong: markers: unsound
; CHECK: cause: mustalias-differs
define void @same_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.mustalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 1
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; The offset leads from the first to the second.
; CHECK-LABEL: @offset: markers: proved
define void @offset(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.partialalias(i64 0, i64 1, i64 2)
  %p = getelementptr i8, ptr %a, i64 2
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @offset_wrong: markers: unsound
; CHECK: cause: partialalias-wrong
define void @offset_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.partialalias(i64 0, i64 1, i64 -2)
  %p = getelementptr i8, ptr %a, i64 2
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; Without one, they only overlap.
; CHECK-LABEL: @partial: markers: proved
define void @partial(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.partialalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 -1
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @partial_wrong: markers: unsound
; CHECK: cause: partialalias-wrong
define void @partial_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.partialalias(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 -2
  call void (...) @ptrfuzz.site(i64 0)
  store i32 1, ptr %a, align 1
  call void (...) @ptrfuzz.site(i64 1)
  store i16 2, ptr %p, align 1
  ret void
}

; Iterations are not compared with each other, but the last is with what follows.
; CHECK-LABEL: @iterations: markers: proved
define void @iterations(ptr %a, ptr %b, i64 %n) {
entry:
  call void (...) @ptrfuzz.noalias(i64 0, i64 1, i64 2)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i64 %i, 1
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %q = getelementptr inbounds i8, ptr %a, i64 %next
  call void (...) @ptrfuzz.site(i64 0)
  store i8 1, ptr %p
  call void (...) @ptrfuzz.site(i64 1)
  store i8 2, ptr %q
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %r = getelementptr i8, ptr %q, i64 -2
  call void (...) @ptrfuzz.site(i64 2)
  store i8 3, ptr %r
  ret void
}

; CHECK-LABEL: @iterations_wrong: markers: unsound
; CHECK: cause: noalias-overlaps
define void @iterations_wrong(ptr %a, ptr %b, i64 %n) {
entry:
  call void (...) @ptrfuzz.noalias(i64 0, i64 1, i64 2)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i64 %i, 1
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %q = getelementptr inbounds i8, ptr %a, i64 %next
  call void (...) @ptrfuzz.site(i64 0)
  store i8 1, ptr %p
  call void (...) @ptrfuzz.site(i64 1)
  store i8 2, ptr %q
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %r = getelementptr i8, ptr %q, i64 -1
  call void (...) @ptrfuzz.site(i64 2)
  store i8 3, ptr %r
  ret void
}

declare void @ptrfuzz.site(...)
declare void @ptrfuzz.noalias(...)
declare void @ptrfuzz.mustalias(...)
declare void @ptrfuzz.partialalias(...)
