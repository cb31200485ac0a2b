; The load lies between two declarations of its scope, and neither dominates it.
; RUN: ptrfuzz check --analysis aa %s | FileCheck %s
; CHECK: @f: aa: unsupported (a scope that is declared in a loop, and used there ahead of that)
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %q = getelementptr i8, ptr %p, i1 %again
  %v = load i8, ptr %p, !noalias !2
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i8 1, ptr %q, !alias.scope !2
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
