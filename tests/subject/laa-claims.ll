; What LoopAccessAnalysis says is written down as markers, which hold.
; RUN: ptrfuzz check --analysis laa --emit-claims %s 2> %t.none | FileCheck %s
; RUN: FileCheck %s --check-prefix=NONE < %t.none
; RUN: ptrfuzz check --analysis laa --strict %s

; Each arm has a group, and the load lies in one of the two.
; CHECK-LABEL: define void @fork(
; CHECK:       [[END:%.*]] = getelementptr i8, ptr %to, i64 400
; CHECK:       @ptrfuzz.range(i32 0, ptr %to, ptr [[END]])
; CHECK:       [[A:%.*]] = freeze ptr %a
; CHECK:       @ptrfuzz.range(i32 1, ptr [[A]],
; CHECK:       [[B:%.*]] = freeze ptr %b
; CHECK:       @ptrfuzz.range(i32 2, ptr [[B]],
; CHECK-NEXT:  @ptrfuzz.check(i32 0, i32 1)
; CHECK-NEXT:  @ptrfuzz.check(i32 0, i32 2)
; CHECK-COUNT-2: @ptrfuzz.difference({{.*}}, i64 4)
; CHECK:       @ptrfuzz.within(i1 true, i32 1, i32 2)
; CHECK-NEXT:  load
; CHECK:       @ptrfuzz.within(i1 true, i32 0)
; CHECK-NEXT:  store
define void @fork(ptr %to, ptr %a, ptr %b, i1 %c) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %base = select i1 %c, ptr %a, ptr %b
  %source = getelementptr inbounds i32, ptr %base, i64 %iv
  %v = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %iv
  store i32 %v, ptr %target
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: define void @distance(
; CHECK-NOT:   @ptrfuzz.range
; CHECK:       @ptrfuzz.independent(i64 4)
define void @distance(ptr %p) {
entry:
  %ahead = getelementptr inbounds i32, ptr %p, i64 4
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %source = getelementptr inbounds i32, ptr %p, i64 %iv
  %v = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %ahead, i64 %iv
  store i32 %v, ptr %target
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: define void @stride(
; CHECK:       [[UNIT:%.*]] = icmp eq i64 %stride, 1
; CHECK-NEXT:  @ptrfuzz.given(i1 [[UNIT]])
define void @stride(ptr %to, ptr %from, i64 %stride) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %index = mul i64 %iv, %stride
  %source = getelementptr inbounds i32, ptr %from, i64 %index
  %v = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %iv
  store i32 %v, ptr %target
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; NONE: @unsafe: laa: no-claim
define void @unsafe(ptr %p) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %iv.next = add nuw nsw i64 %iv, 1
  %source = getelementptr inbounds i32, ptr %p, i64 %iv
  %v = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %p, i64 %iv.next
  store i32 %v, ptr %target
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The program promises this, so the analysis does not.
; NONE: @parallel: laa: no-claim
define void @parallel(ptr %p) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %target = getelementptr inbounds i32, ptr %p, i64 %iv
  store i32 0, ptr %target, !llvm.access.group !0
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.parallel_accesses", !0}
