; As in opt, the triple chooses the cost model. Without one, nothing is wide.
; RUN: ptrfuzz check --emit-claims --passes loop-vectorize %s 2>&1 | not grep 'x i32>'
; DEFINE: %{wide} = sed "r %s" | ptrfuzz check --emit-claims --passes loop-vectorize - | FileCheck %s
; RUN: echo 'target triple = "x86_64-linux-gnu"' | %{wide}
; RUN: echo 'target triple = "aarch64-linux-gnu"' | %{wide}
; RUN: echo 'target triple = "powerpc64le-linux-gnu"' | %{wide}
; CHECK: store <4 x i32>

define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %target = getelementptr inbounds i32, ptr %p, i64 %iv
  store i32 7, ptr %target
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 1024
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
