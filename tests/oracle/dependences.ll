; Dependences between the iterations of loops.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --inputs 0 %s 2>&1 | proves-no-twin %s

; The load goes down, and the store up.
; CHECK-LABEL: @apart: markers: proved
define void @apart(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.disjoint(i32 0, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = sub nsw i64 -1, %i
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; They meet only after a thousand iterations.
; CHECK-LABEL: @apart_wrong: markers: unsound
; CHECK: cause: dependence-missed
define void @apart_wrong(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.disjoint(i32 0, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 1000
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Each iteration has an element of its own.
; CHECK-LABEL: @itself: markers: proved
define void @itself(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.disjoint(i32 1, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 0
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The stride may be zero.
; CHECK-LABEL: @itself_wrong: markers: unsound
; CHECK: cause: dependence-missed
define void @itself_wrong(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.disjoint(i32 1, i32 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 0
  %to = mul nsw i64 %i, %k
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; What is loaded is stored in a later iteration.
; CHECK-LABEL: @earlier: markers: proved
define void @earlier(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.direction(i1 true, i32 0, i32 1, i8 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 2
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Here it was stored in an earlier one.
; CHECK-LABEL: @earlier_wrong: markers: unsound
; CHECK: cause: direction-wrong
define void @earlier_wrong(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.direction(i1 true, i32 0, i32 1, i8 3)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 0
  %to = add nsw i64 %i, 2
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The claim applies only under its predicate.
; CHECK-LABEL: @given: markers: proved
define void @given(ptr %a, i64 %n, i64 %k) {
entry:
  %ahead = icmp sgt i64 %k, 0
  call void (...) @ptrfuzz.direction(i1 %ahead, i32 0, i32 1, i8 1)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, %k
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The distance is that from the source to the sink.
; CHECK-LABEL: @distance: markers: proved
define void @distance(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.distance(i1 true, i32 0, i32 1, i32 1, i64 %k)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, %k
  %to = add nsw i64 %i, 0
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Here it has the wrong sign.
; CHECK-LABEL: @distance_wrong: markers: unsound
; CHECK: cause: distance-wrong
define void @distance_wrong(ptr %a, i64 %n, i64 %k) {
entry:
  call void (...) @ptrfuzz.distance(i1 true, i32 0, i32 1, i32 1, i64 %k)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = add nsw i64 %i, 0
  %to = add nsw i64 %i, %k
  %p = getelementptr inbounds i8, ptr %a, i64 %from
  %q = getelementptr inbounds i8, ptr %a, i64 %to
  call void (...) @ptrfuzz.site(i32 0)
  %v = load i8, ptr %p
  call void (...) @ptrfuzz.site(i32 1)
  store i8 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The rows of a nest do not meet.
; CHECK-LABEL: @rows: markers: proved
define void @rows(ptr %a) {
entry:
  call void (...) @ptrfuzz.direction(i1 true, i32 0, i32 0, i8 2, i8 7)
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %loop
loop:
  %j = phi i64 [ 0, %outer ], [ %j.next, %loop ]
  %p = getelementptr inbounds [50 x i8], ptr %a, i64 %i, i64 %j
  call void (...) @ptrfuzz.site(i32 0)
  store i8 1, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ult i64 %j.next, 50
  br i1 %more, label %loop, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ult i64 %i.next, 3
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; The last column is the first of the next row.
; CHECK-LABEL: @rows_wrong: markers: unsound
define void @rows_wrong(ptr %a) {
entry:
  call void (...) @ptrfuzz.direction(i1 true, i32 0, i32 0, i8 2, i8 7)
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %loop
loop:
  %j = phi i64 [ 0, %outer ], [ %j.next, %loop ]
  %p = getelementptr inbounds [50 x i8], ptr %a, i64 %i, i64 %j
  call void (...) @ptrfuzz.site(i32 0)
  store i8 1, ptr %p
  %j.next = add nuw nsw i64 %j, 1
  %more = icmp ult i64 %j.next, 51
  br i1 %more, label %loop, label %latch
latch:
  %i.next = add nuw nsw i64 %i, 1
  %again = icmp ult i64 %i.next, 3
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

declare void @ptrfuzz.site(...)
declare void @ptrfuzz.disjoint(...)
declare void @ptrfuzz.direction(...)
declare void @ptrfuzz.distance(...)
