; subject: --passes mergeicmps
; unsound-on: 15 16 19 22
; witness: the fields differ in their last bit
; confirmed: by reading the output
;
; Fields of 17 bits are taken for two bytes each, so the last bit is not compared.
target triple = "x86_64-unknown-linux-gnu"
define i1 @f(ptr dereferenceable(8) %a, ptr dereferenceable(8) %b) {
entry:
  %a0 = load i17, ptr %a, align 1
  %b0 = load i17, ptr %b, align 1
  %same0 = icmp eq i17 %a0, %b0
  br i1 %same0, label %second, label %exit
second:
  %p = getelementptr inbounds i8, ptr %a, i64 2
  %q = getelementptr inbounds i8, ptr %b, i64 2
  %a1 = load i17, ptr %p, align 1
  %b1 = load i17, ptr %q, align 1
  %same1 = icmp eq i17 %a1, %b1
  br label %exit
exit:
  %same = phi i1 [ false, %entry ], [ %same1, %second ]
  ret i1 %same
}
