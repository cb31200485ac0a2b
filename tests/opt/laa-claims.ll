; Each release's text becomes the same markers.
; RUN: ptrfuzz check --analysis laa --opt opt-15 --emit-claims %s | FileCheck %s
; RUN: ptrfuzz check --analysis laa --opt opt-16 --emit-claims %s | FileCheck %s
; RUN: ptrfuzz check --analysis laa --opt opt-19 --emit-claims %s | FileCheck %s
; RUN: ptrfuzz check --analysis laa --opt opt-22 --emit-claims %s | FileCheck %s

; 64 bytes, as LLVM 15 and 16 put it, are 8 steps and not 16 elements.
; CHECK-LABEL: define void @strided(
; CHECK:       @ptrfuzz.independent(i64 8)
define void @strided(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i64, ptr %a, i64 %i
  %q = getelementptr inbounds i64, ptr %p, i64 8
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; {0,+,1} is printed without its width.
; CHECK-LABEL: define void @narrow(
; CHECK:       icmp sle i{{[0-9]+}} %{{.*}}, 255
; CHECK:       @ptrfuzz.given(
; CHECK:       @ptrfuzz.check(i32 0, i32 1)
; CHECK-NEXT:  @ptrfuzz.independent(
; CHECK:       @ptrfuzz.within(i1 true, i32 1)
; CHECK-NEXT:  load
; CHECK-NEXT:  @ptrfuzz.within(i1 true, i32 0)
; CHECK-NEXT:  store
define void @narrow(ptr %a, ptr %"b b", i64 %n) {
entry:
  br label %"the loop"
"the loop":
  %i = phi i64 [ 0, %entry ], [ %next, %"the loop" ]
  %j = phi i8 [ 0, %entry ], [ %j.next, %"the loop" ]
  %wide = zext i8 %j to i64
  %p = getelementptr inbounds i32, ptr %"b b", i64 %wide
  %q = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %j.next = add i8 %j, 1
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %"the loop"
exit:
  ret void
}

; The text does not say that the bounds of a fork are frozen.
; CHECK-LABEL: define void @forked(
; CHECK:       @ptrfuzz.range(i32 0, ptr %a,
; CHECK:       @ptrfuzz.range(i32 1, ptr %frozen
; CHECK:       @ptrfuzz.range(i32 2, ptr %frozen
; CHECK:       @ptrfuzz.within(i1 true, i32 1, i32 2)
define void @forked(ptr %a, ptr %b, ptr %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %odd = trunc i64 %i to i1
  %base = select i1 %odd, ptr %b, ptr %c
  %p = getelementptr inbounds i32, ptr %base, i64 %i
  %q = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: define void @invariant(
; CHECK:       @ptrfuzz.exempt(i32 [[CLASS:[0-9]+]])
; CHECK-NEXT:  load
; CHECK:       @ptrfuzz.exempt(i32 [[CLASS]])
; CHECK-NEXT:  store
define void @invariant(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 1
  %v = load i32, ptr %p
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %q
  %w = add i32 %v, %x
  store i32 %w, ptr %p
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
