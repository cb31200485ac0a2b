; subject: --passes 'loop-mssa(licm)'
; %c is false and *%p is 9: the load never ran, and now it is UB ahead of the loop.
define i32 @f(ptr dereferenceable(4) align 4 %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %read, label %latch
read:
  %v = load i32, ptr %p, !range !{i32 0, i32 4}, !noundef !{}
  br label %latch
latch:
  %r = phi i32 [ %v, %read ], [ 0, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}
