; What DependenceAnalysis says becomes markers, from the linked LLVM and from text.
; RUN: ptrfuzz check --analysis da --emit-claims %s | FileCheck %s --check-prefixes=CHECK,NEW
; RUN: ptrfuzz check --analysis da --emit-claims --opt opt-22 %s | FileCheck %s --check-prefixes=CHECK,NEW
; RUN: ptrfuzz check --analysis da --emit-claims --opt opt-15 %s | FileCheck %s

; CHECK-LABEL: define void @carried
; CHECK-DAG: @ptrfuzz.distance(i1 true, i32 0, i32 1, i32 1, i128 -2)
; CHECK-DAG: @ptrfuzz.disjoint(i32 1, i32 1)
define void @carried(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %p, i64 2
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: define void @assumed
; NEW: [[GIVEN:%[a-z0-9]+]] = icmp ne i64 %k, 0
; NEW: and i1 [[GIVEN]]
; NEW: @ptrfuzz.distance(i1 %given{{.*}}, i32 0, i32 0, i32 1, i128 0)
define void @assumed(ptr %a, i64 %k) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = mul nsw i64 %i, %k
  %p = getelementptr inbounds i8, ptr %a, i64 %at
  store i8 1, ptr %p
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
