; subject: --passes simplifycfg
; The conditional store becomes a plain one that puts back a value which the memset has replaced.
define void @f(ptr %a, ptr %b, i1 %c) {
entry:
  store i32 1, ptr %a
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 4, i1 false)
  br i1 %c, label %write, label %exit
write:
  store i32 2, ptr %a
  br label %exit
exit:
  ret void
}
