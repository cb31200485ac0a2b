; The bounds claim: an access stays within the ranges of its groups.
; RUN: exits 1 ptrfuzz check --addresses mappable --no-poison-inputs --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; High is one past the last byte.
; CHECK-LABEL: @high: markers: proved
define void @high(ptr %a, i64 %n) {
entry:
  %end = getelementptr i32, ptr %a, i64 %n
  %high = getelementptr i8, ptr %end, i64 0
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @high_wrong: markers: unsound
; CHECK: cause: above-high
define void @high_wrong(ptr %a, i64 %n) {
entry:
  %end = getelementptr i32, ptr %a, i64 %n
  %high = getelementptr i8, ptr %end, i64 -1
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Low is the first byte.
; CHECK-LABEL: @low: markers: proved
define void @low(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %low = getelementptr i8, ptr %a, i64 0
  call void (...) @ptrfuzz.range(i32 0, ptr %low, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @low_wrong: markers: unsound
; CHECK: cause: below-low
define void @low_wrong(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %low = getelementptr i8, ptr %a, i64 1
  call void (...) @ptrfuzz.range(i32 0, ptr %low, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A range whose Low is not below its High is empty.
; CHECK-LABEL: @swapped: markers: proved
define void @swapped(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @swapped_wrong: markers: unsound
; CHECK: cause: range-wraps
define void @swapped_wrong(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %high, ptr %a)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The claim holds only under its predicates.
; CHECK-LABEL: @given: markers: proved
define void @given(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 2
  %short = icmp ule i64 %n, 2
  call void (...) @ptrfuzz.given(i1 %short)
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @given_wrong: markers: unsound
; CHECK: cause: above-high
define void @given_wrong(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 2
  %short = icmp ule i64 %n, 3
  call void (...) @ptrfuzz.given(i1 %short)
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; And only in the iterations that the access names.
; CHECK-LABEL: @applies: markers: proved
define void @applies(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 2
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %early = icmp ult i64 %i, 2
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 %early, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @applies_wrong: markers: unsound
; CHECK: cause: above-high
define void @applies_wrong(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 2
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %early = icmp ult i64 %i, 3
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 %early, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A forked access may use any of its groups.
; CHECK-LABEL: @fork: markers: bounded
define void @fork(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %odd = trunc i64 %i to i1
  %base = select i1 %odd, ptr %b, ptr %a
  %p = getelementptr inbounds i32, ptr %base, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0, i32 1)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @fork_wrong: markers: unsound
; CHECK: cause: {{above-high|below-low}}
define void @fork_wrong(ptr %a, ptr %b, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %b.high = getelementptr i32, ptr %b, i64 %n
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %b, ptr %b.high)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %odd = trunc i64 %i to i1
  %base = select i1 %odd, ptr %b, ptr %a
  %p = getelementptr inbounds i32, ptr %base, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A bound that is compared must not be poison, even if no access needs it.
; CHECK-LABEL: @poison: markers: proved
define void @poison(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %frozen = freeze ptr poison
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %a, ptr %frozen)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @poison_wrong: markers: unsound
; CHECK: cause: poison-bound
define void @poison_wrong(ptr %a, i64 %n) {
entry:
  %high = getelementptr i32, ptr %a, i64 %n
  %frozen = freeze ptr poison
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %high)
  call void (...) @ptrfuzz.range(i32 1, ptr %a, ptr poison)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i32 0, ptr %p
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @ptrfuzz.given(...)
declare void @ptrfuzz.range(...)
declare void @ptrfuzz.check(...)
declare void @ptrfuzz.within(...)
