; Mod/ref answers, and clobbers.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; A call writes only what it is given, or what has escaped.
; CHECK-LABEL: @call: markers: proved
define void @call(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.nomod(i64 0, i64 1)
  %own = alloca i8
  call void (...) @ptrfuzz.site(i64 1)
  store i8 0, ptr %own
  call void (...) @ptrfuzz.site(i64 0)
  call void @opaque(ptr %a)
  ret void
}

; CHECK-LABEL: @call_wrong: markers: unsound
; CHECK: cause: call-writes
define void @call_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.nomod(i64 0, i64 1)
  %own = alloca i8
  call void (...) @ptrfuzz.site(i64 1)
  store i8 0, ptr %own
  call void (...) @ptrfuzz.site(i64 0)
  call void @opaque(ptr %own)
  ret void
}

; A copy reads as many bytes as it is told to.
; CHECK-LABEL: @copy: markers: proved
define void @copy(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noref(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 8
  call void (...) @ptrfuzz.site(i64 0)
  call void @llvm.memmove.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  call void (...) @ptrfuzz.site(i64 1)
  store i8 0, ptr %p
  ret void
}

; CHECK-LABEL: @copy_wrong: markers: unsound
; CHECK: cause: call-reads
define void @copy_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.noref(i64 0, i64 1)
  %p = getelementptr i8, ptr %a, i64 8
  call void (...) @ptrfuzz.site(i64 0)
  call void @llvm.memmove.p0.p0.i64(ptr %b, ptr %a, i64 9, i1 false)
  call void (...) @ptrfuzz.site(i64 1)
  store i8 0, ptr %p
  ret void
}

; A write ahead of the point does not count.
; CHECK-LABEL: @point: markers: proved
define void @point(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.clobber(i64 0, i64 1)
  call void (...) @ptrfuzz.point(i64 0)
  store i8 1, ptr %b
  call void (...) @ptrfuzz.point(i64 1)
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %a
  ret void
}

; CHECK-LABEL: @point_wrong: markers: unsound
; CHECK: cause: clobber-missed
define void @point_wrong(ptr %a, ptr %b, i64 %n) {
  call void (...) @ptrfuzz.clobber(i64 0, i64 0)
  call void (...) @ptrfuzz.point(i64 0)
  store i8 1, ptr %b
  call void (...) @ptrfuzz.point(i64 1)
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %a
  ret void
}

; A write in an earlier iteration does.
; CHECK-LABEL: @backedge: markers: bounded
define void @backedge(ptr %a, ptr %b, i64 %n) {
entry:
  call void (...) @ptrfuzz.clobber(i64 0, i64 0)
  call void (...) @ptrfuzz.point(i64 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 -1
  store i8 2, ptr %q
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @backedge_wrong: markers: unsound
; CHECK: cause: clobber-missed
define void @backedge_wrong(ptr %a, ptr %b, i64 %n) {
entry:
  call void (...) @ptrfuzz.clobber(i64 0, i64 0)
  call void (...) @ptrfuzz.point(i64 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  call void (...) @ptrfuzz.site(i64 0)
  %v = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @opaque(ptr)
declare void @ptrfuzz.site(...)
declare void @ptrfuzz.point(...)
declare void @ptrfuzz.nomod(...)
declare void @ptrfuzz.noref(...)
declare void @ptrfuzz.clobber(...)
