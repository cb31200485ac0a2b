; !alias.scope and !noalias make an overlap UB.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; One access must list the scope of the other.
; CHECK-LABEL: @src_listed: pair: proved
define i8 @src_listed(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_listed(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  ret i8 1
}

; CHECK-LABEL: @src_listed_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_listed_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !4
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_listed_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !4
  ret i8 1
}

; It must list all that the other has in the domain.
; CHECK-LABEL: @src_subset: pair: proved
define i8 @src_subset(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !5
  store i8 2, ptr %q, !noalias !5
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_subset(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !5
  store i8 2, ptr %q, !noalias !5
  ret i8 1
}

; CHECK-LABEL: @src_subset_wrong: pair: unsound
; CHECK: cause: load-value-wrong
define i8 @src_subset_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !5
  store i8 2, ptr %q, !noalias !3
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_subset_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !5
  store i8 2, ptr %q, !noalias !3
  ret i8 1
}

@spare = global i8 0
@sink = global i8 0

; A scope that is declared in a loop lasts for one iteration.
; CHECK-LABEL: @src_iteration: pair: proved
define i1 @src_iteration(ptr %p, ptr %q) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %from = phi ptr [ %p, %entry ], [ @spare, %loop ]
  %to = phi ptr [ @sink, %entry ], [ %q, %loop ]
  %v = load i8, ptr %from, !alias.scope !3
  store i8 2, ptr %to, !noalias !3
  br i1 %again, label %loop, label %exit
exit:
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_iteration(ptr %p, ptr %q) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %from = phi ptr [ %p, %entry ], [ @spare, %loop ]
  %to = phi ptr [ @sink, %entry ], [ %q, %loop ]
  %v = load i8, ptr %from, !alias.scope !3
  store i8 2, ptr %to, !noalias !3
  br i1 %again, label %loop, label %exit
exit:
  ret i1 false
}

; CHECK-LABEL: @src_iteration_wrong: pair: unsound
; CHECK: cause: result-differs
define i1 @src_iteration_wrong(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %from = phi ptr [ %p, %entry ], [ @spare, %loop ]
  %to = phi ptr [ @sink, %entry ], [ %q, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load i8, ptr %from, !alias.scope !3
  store i8 2, ptr %to, !noalias !3
  br i1 %again, label %loop, label %exit
exit:
  %r = icmp eq ptr %p, %q
  ret i1 %r
}
define i1 @tgt_iteration_wrong(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  %from = phi ptr [ %p, %entry ], [ @spare, %loop ]
  %to = phi ptr [ @sink, %entry ], [ %q, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load i8, ptr %from, !alias.scope !3
  store i8 2, ptr %to, !noalias !3
  br i1 %again, label %loop, label %exit
exit:
  ret i1 false
}

; An access ahead of every declaration is in all that follow.
; CHECK-LABEL: @src_undeclared: pair: unknown
define void @src_undeclared(ptr %p, ptr %q) {
entry:
  store i8 1, ptr %p, !alias.scope !3
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br i1 %again, label %loop, label %exit
exit:
  store i8 2, ptr %q, !noalias !3
  ret void
}
define void @tgt_undeclared(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  ret void
}

; CHECK-LABEL: @src_undeclared_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_undeclared_wrong(ptr %p, ptr %q) {
entry:
  store i8 1, ptr %p
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br i1 %again, label %loop, label %exit
exit:
  store i8 2, ptr %q, !noalias !3
  ret void
}
define void @tgt_undeclared_wrong(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  ret void
}

; A read that breaks an added promise matters only if its value does.
; CHECK-LABEL: @src_speculated: pair: proved
define i8 @src_speculated(ptr %p) {
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt_speculated(ptr %p) {
  store i8 1, ptr %p, !alias.scope !3
  %v = load i8, ptr %p, !noalias !3
  ret i8 1
}

; CHECK-LABEL: @src_speculated_wrong: pair: unsound
; CHECK: cause: promise-broken
define i8 @src_speculated_wrong(ptr %p) {
  store i8 1, ptr %p
  ret i8 1
}
define i8 @tgt_speculated_wrong(ptr %p) {
  store i8 1, ptr %p, !alias.scope !3
  %v = load i8, ptr %p, !noalias !3
  ret i8 %v
}

!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"a"}
!2 = distinct !{!2, !0, !"b"}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
