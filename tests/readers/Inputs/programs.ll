; The programs that the readers' inputs are about. Each value has a name, as
; it has when `opt` is asked about it.

@table = global [64 x i32] zeroinitializer

declare i32 @opaque(ptr)

define void @forked(ptr %src, ptr %dst, i64 %n, i64 %lim) {
entry:
  %far = getelementptr i8, ptr %src, i64 -1152921504606846976
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %near = icmp ult i64 %i, %lim
  %base = select i1 %near, ptr %src, ptr %far
  %p = getelementptr i8, ptr %base, i64 %i
  %v = load i8, ptr %p
  %q = getelementptr inbounds i8, ptr %dst, i64 %i
  store i8 %v, ptr %q
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @nest(ptr %a, ptr %b, i32 %n, i64 %stride, i1 %c, <2 x i8> %w) {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %latch ]
  %row = getelementptr i32, ptr %a, i64 %j
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %i.next, %inner ]
  %wide = zext i32 %i to i64
  %step = mul i64 %wide, %stride
  %p = getelementptr i32, ptr %b, i64 %step
  %v = load i32, ptr %p
  %q = getelementptr i32, ptr %row, i64 %wide
  %ahead = getelementptr i32, ptr %q, i64 8
  %u = load i32, ptr %q
  %sum = add i32 %u, %v
  store i32 %sum, ptr %ahead
  %i.next = add i32 %i, 1
  %more = icmp ule i32 %i.next, %n
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i64 %j, 1
  br i1 %c, label %outer, label %exit
exit:
  ret void
}

define i32 @calls(ptr %a, ptr %slot, <2 x i8> %w) {
entry:
  %p = load ptr, ptr %slot
  store i32 1, ptr @table
  %r = call i32 @opaque(ptr %a)
  store i32 %r, ptr %p
  %same = icmp eq ptr %p, null
  %fixed = freeze i1 %same
  br i1 %fixed, label %then, label %join
then:
  store <2 x i8> %w, ptr %a
  br label %join
join:
  %x = load i32, ptr %a
  %y = load i32, ptr %a
  %sum = add i32 %x, %y
  ret i32 %sum
}
