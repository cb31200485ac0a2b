; Pairs that hold for every trip count, each with wrong twins. Some of those go
; wrong only in runs that are far longer than any that Z3 unrolls.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s

; A load is hoisted over stores that cannot reach it.
; CHECK: @src_hoist: pair: proved
define void @src_hoist(ptr noalias %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %v = load i32, ptr %b
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_hoist(ptr noalias %a, ptr %b, i64 %n) {
entry:
  %v = load i32, ptr %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The stores reach it in iteration 1,000.
; CHECK: @src_hoist_late: pair: {{unsound|bounded}}
define void @src_hoist_late(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %v = load i32, ptr %b
  %at = sub i64 %i, 1000
  %p = getelementptr i32, ptr %b, i64 %at
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_hoist_late(ptr %a, ptr %b, i64 %n) {
entry:
  %v = load i32, ptr %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %at = sub i64 %i, 1000
  %p = getelementptr i32, ptr %b, i64 %at
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A value is wrong from iteration 100,000 on.
; CHECK: @src_late_value: pair: {{unsound|bounded}}
define void @src_late_value(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_late_value(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %late = icmp ugt i64 %i, 99999
  %v = select i1 %late, i32 8, i32 7
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; It is wrong only in the last of more than 1,000 iterations.
; CHECK: @src_last_value: pair: {{unsound|bounded}}
define void @src_last_value(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 7, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_last_value(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %long = icmp ugt i64 %n, 1000
  %last = xor i1 %more, true
  %both = and i1 %long, %last
  %v = select i1 %both, i32 8, i32 7
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A flag breaks in iteration 32,768.
; CHECK: @src_late_poison: pair: {{unsound|bounded}}
define void @src_late_poison(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %t = trunc i64 %i to i16
  %v = sext i16 %t to i32
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_late_poison(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %t = trunc nsw i64 %i to i16
  %v = sext i16 %t to i32
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A phi carries what the last iteration has stored.
; CHECK: @src_forward: pair: proved
define void @src_forward(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = mul i32 %v, 3
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %w, ptr %q
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_forward(ptr %a, ptr %b, i64 %n) {
entry:
  %first = load i32, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = phi i32 [ %first, %entry ], [ %w, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %w = mul i32 %v, 3
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %w, ptr %q
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; It carries something else out of iteration 5,000.
; CHECK: @src_forward_late: pair: {{unsound|bounded}}
define void @src_forward_late(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = mul i32 %v, 3
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %w, ptr %q
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_forward_late(ptr %a, ptr %b, i64 %n) {
entry:
  %first = load i32, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = phi i32 [ %first, %entry ], [ %x, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %w = mul i32 %v, 3
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  store i32 %w, ptr %q
  %late = icmp eq i64 %i, 5000
  %x = select i1 %late, i32 %v, i32 %w
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A store is delayed until the loop has ended.
; CHECK: @src_promote: pair: proved
define void @src_promote(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %v = load i32, ptr %b
  %w = add i32 %v, 1
  store i32 %w, ptr %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_promote(ptr %a, ptr %b, i64 %n) {
entry:
  %first = load i32, ptr %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = phi i32 [ %first, %entry ], [ %w, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %w = add i32 %v, 1
  br i1 %more, label %loop, label %exit
exit:
  store i32 %w, ptr %b
  ret void
}

; The delayed store lacks the last iteration.
; CHECK: @src_promote_stale: pair: unsound
define void @src_promote_stale(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %v = load i32, ptr %b
  %w = add i32 %v, 1
  store i32 %w, ptr %b
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_promote_stale(ptr %a, ptr %b, i64 %n) {
entry:
  %first = load i32, ptr %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = phi i32 [ %first, %entry ], [ %w, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %w = add i32 %v, 1
  br i1 %more, label %loop, label %exit
exit:
  store i32 %v, ptr %b
  ret void
}

; New scopes hold within any 1,000 iterations, and not beyond.
; CHECK: @src_late_promise: pair: {{unsound|bounded}}
define void @src_late_promise(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %at = sub i64 %i, 1000
  %q = getelementptr i32, ptr %a, i64 %at
  %v = load i32, ptr %q
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_late_promise(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %more = icmp ne i64 %next, %n
  %at = sub i64 %i, 1000
  %q = getelementptr i32, ptr %a, i64 %at
  %v = load i32, ptr %q, !alias.scope !0
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %v, ptr %p, !noalias !0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
