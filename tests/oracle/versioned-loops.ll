; The runs alone must get through the checks of a versioned loop.
; RUN: exits 1 ptrfuzz check --solver-budget 0 --oracle-seed 1 %s | FileCheck %s
; RUN: exits 1 ptrfuzz check --solver-budget 0 --oracle-seed 2 %s | FileCheck %s
; RUN: exits 1 ptrfuzz check --solver-budget 0 --oracle-seed 3 %s | FileCheck %s
; When Z3 gives up on one, the runs still count.
; RUN: exits 1 ptrfuzz check --solver-budget 1 %s | FileCheck %s

; CHECK-LABEL: @src_checked: pair: tested
define void @src_checked(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_checked(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, -32
  %short = icmp eq i64 %m, 0
  br i1 %short, label %loop, label %check
check:
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %gap = sub i64 %y, %x
  %near = icmp ult i64 %gap, 32
  br i1 %near, label %loop, label %wide
wide:
  %k = phi i64 [ 0, %check ], [ %k.next, %wide ]
  %wp = getelementptr i8, ptr %a, i64 %k
  %wv = load <32 x i8>, ptr %wp, align 1
  %ww = xor <32 x i8> %wv, splat (i8 5)
  %wq = getelementptr i8, ptr %b, i64 %k
  store <32 x i8> %ww, ptr %wq, align 1
  %k.next = add i64 %k, 32
  %k.done = icmp eq i64 %k.next, %m
  br i1 %k.done, label %middle, label %wide
middle:
  %all = icmp eq i64 %m, %n
  br i1 %all, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %check ], [ %m, %middle ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The check is one byte short.
; CHECK-LABEL: @src_weak_check: pair: unsound
define void @src_weak_check(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_weak_check(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, -32
  %short = icmp eq i64 %m, 0
  br i1 %short, label %loop, label %check
check:
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %gap = sub i64 %y, %x
  %near = icmp ult i64 %gap, 31
  br i1 %near, label %loop, label %wide
wide:
  %k = phi i64 [ 0, %check ], [ %k.next, %wide ]
  %wp = getelementptr i8, ptr %a, i64 %k
  %wv = load <32 x i8>, ptr %wp, align 1
  %ww = xor <32 x i8> %wv, splat (i8 5)
  %wq = getelementptr i8, ptr %b, i64 %k
  store <32 x i8> %ww, ptr %wq, align 1
  %k.next = add i64 %k, 32
  %k.done = icmp eq i64 %k.next, %m
  br i1 %k.done, label %middle, label %wide
middle:
  %all = icmp eq i64 %m, %n
  br i1 %all, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %check ], [ %m, %middle ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; The remainder starts over, which shows only if the arrays overlap.
; CHECK-LABEL: @src_remainder: pair: unsound
define void @src_remainder(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_remainder(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, -32
  %short = icmp eq i64 %m, 0
  br i1 %short, label %loop, label %check
check:
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %gap = sub i64 %y, %x
  %near = icmp ult i64 %gap, 32
  br i1 %near, label %loop, label %wide
wide:
  %k = phi i64 [ 0, %check ], [ %k.next, %wide ]
  %wp = getelementptr i8, ptr %a, i64 %k
  %wv = load <32 x i8>, ptr %wp, align 1
  %ww = xor <32 x i8> %wv, splat (i8 5)
  %wq = getelementptr i8, ptr %b, i64 %k
  store <32 x i8> %ww, ptr %wq, align 1
  %k.next = add i64 %k, 32
  %k.done = icmp eq i64 %k.next, %m
  br i1 %k.done, label %middle, label %wide
middle:
  %all = icmp eq i64 %m, %n
  br i1 %all, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %check ], [ 0, %middle ], [ %i.next, %loop ]
  %p = getelementptr inbounds i8, ptr %a, i64 %i
  %v = load i8, ptr %p
  %w = xor i8 %v, 5
  %q = getelementptr inbounds i8, ptr %b, i64 %i
  store i8 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
