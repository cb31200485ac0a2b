; The independence claim: iterations may run side by side.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; A dependence at distance 2 allows two lanes.
; CHECK-LABEL: @lanes: markers: proved
define void @lanes(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 2)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 2
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @lanes_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @lanes_wrong(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 3)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 2
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A dependence that keeps its order allows any number.
; CHECK-LABEL: @forward: markers: proved
define void @forward(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 -1
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @forward_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @forward_wrong(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 1
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Two reads may meet.
; CHECK-LABEL: @reads: markers: proved
define void @reads(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %v = load i32, ptr %a
  %w = load i32, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @reads_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @reads_wrong(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %v = load i32, ptr %a
  store i32 0, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One store may meet itself, but not another.
; CHECK-LABEL: @itself: markers: proved
define void @itself(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  store i32 1, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @itself_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @itself_wrong(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  store i32 1, ptr %a
  store i32 2, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Accesses of one exempt class are left to the user of the analysis.
; CHECK-LABEL: @exempt: markers: proved
define void @exempt(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void (...) @ptrfuzz.exempt(i32 0)
  %v = load i32, ptr %a
  call void (...) @ptrfuzz.exempt(i32 0)
  store i32 0, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @exempt_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @exempt_wrong(ptr %a, i64 %n) {
entry:
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void (...) @ptrfuzz.exempt(i32 0)
  %v = load i32, ptr %a
  call void (...) @ptrfuzz.exempt(i32 1)
  store i32 0, ptr %a
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A range check keeps two groups apart.
; CHECK-LABEL: @checked: markers: proved
define void @checked(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  %v = load i32, ptr %p
  call void (...) @ptrfuzz.within(i1 true, i32 1)
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @checked_wrong: markers: unsound
; CHECK: cause: pair-not-checked
define void @checked_wrong(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  %v = load i32, ptr %p
  call void (...) @ptrfuzz.within(i1 true, i32 1)
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A difference check must allow for the size of the accesses.
; CHECK-LABEL: @difference: markers: proved
define void @difference(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  %source = ptrtoint ptr %a to i64
  %sink = ptrtoint ptr %b to i64
  call void (...) @ptrfuzz.difference(i64 %source, i64 %sink, i64 4)
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  %v = load i32, ptr %p
  call void (...) @ptrfuzz.within(i1 true, i32 1)
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @difference_wrong: markers: unsound
; CHECK: cause: difference-too-weak
define void @difference_wrong(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  %source = ptrtoint ptr %a to i64
  %sink = ptrtoint ptr %b to i64
  call void (...) @ptrfuzz.difference(i64 %source, i64 %sink, i64 1)
  call void (...) @ptrfuzz.independent(i64 8)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  %v = load i32, ptr %p
  call void (...) @ptrfuzz.within(i1 true, i32 1)
  store i32 %v, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @ptrfuzz.range(...)
declare void @ptrfuzz.check(...)
declare void @ptrfuzz.difference(...)
declare void @ptrfuzz.independent(...)
declare void @ptrfuzz.within(...)
declare void @ptrfuzz.exempt(...)
