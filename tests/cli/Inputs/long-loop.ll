; Unrolling @long in full takes LLVM minutes and gigabytes.
define void @long(ptr %p) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %at = getelementptr i64, ptr %p, i64 %iv
  store i64 %iv, ptr %at
  %iv.next = add i64 %iv, 1
  %done = icmp eq i64 %iv.next, 50000000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @short() {
  ret void
}
