; Z3 reaches a vector body that is wider than --unroll, at one trip count.
; RUN: exits 1 ptrfuzz check %s | FileCheck %s
; RUN: ptrfuzz check --solver-budget 0 %s

; CHECK-LABEL: @src_checked: pair: {{tested|bounded}}
define void @src_checked(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 5
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_checked(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, -8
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
  %wp = getelementptr i32, ptr %a, i64 %k
  %wv = load <8 x i32>, ptr %wp, align 4
  %ww = add <8 x i32> %wv, splat (i32 5)
  %wq = getelementptr i32, ptr %b, i64 %k
  store <8 x i32> %ww, ptr %wq, align 4
  %k.next = add i64 %k, 8
  %k.done = icmp eq i64 %k.next, %m
  br i1 %k.done, label %middle, label %wide
middle:
  %all = icmp eq i64 %m, %n
  br i1 %all, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %check ], [ %m, %middle ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 5
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; One value in memory goes wrong, which no run guesses.
; CHECK-LABEL: @src_rare_value: pair: unsound
define void @src_rare_value(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 5
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @tgt_rare_value(ptr %a, ptr %b, i64 %n) {
entry:
  %m = and i64 %n, -8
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
  %wp = getelementptr i32, ptr %a, i64 %k
  %wv = load <8 x i32>, ptr %wp, align 4
  %rare = icmp eq <8 x i32> %wv, splat (i32 918273645)
  %wx = add <8 x i32> %wv, splat (i32 5)
  %ww = select <8 x i1> %rare, <8 x i32> %wv, <8 x i32> %wx
  %wq = getelementptr i32, ptr %b, i64 %k
  store <8 x i32> %ww, ptr %wq, align 4
  %k.next = add i64 %k, 8
  %k.done = icmp eq i64 %k.next, %m
  br i1 %k.done, label %middle, label %wide
middle:
  %all = icmp eq i64 %m, %n
  br i1 %all, label %exit, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %check ], [ %m, %middle ], [ %i.next, %loop ]
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = add i32 %v, 5
  %q = getelementptr inbounds i32, ptr %b, i64 %i
  store i32 %w, ptr %q
  %i.next = add nuw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
