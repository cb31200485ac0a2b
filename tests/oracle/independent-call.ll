; What a call touches counts against the claim that iterations are independent.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s
; RUN: rm -rf %t && exits 1 ptrfuzz triage --work %t %s | grep '^bug: markers: independence'

declare void @ptrfuzz.independent(...)

; CHECK: @clears_the_next: markers: unsound
; CHECK: in iteration 0, `call void @llvm.memset{{.*}}` writes
define i32 @clears_the_next(ptr %a) {
entry:
  call void (...) @ptrfuzz.independent(i64 4)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %p = getelementptr i32, ptr %a, i64 %i
  %q = getelementptr i32, ptr %a, i64 %next
  %v = load i32, ptr %p
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 4, i1 false)
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}

; CHECK: @copies_the_next: markers: tested
define i32 @copies_the_next(ptr %a, ptr noalias %b) {
entry:
  call void (...) @ptrfuzz.independent(i64 4)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %p = getelementptr i32, ptr %a, i64 %i
  %q = getelementptr i32, ptr %a, i64 %next
  %v = load i32, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %q, i64 4, i1 false)
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
