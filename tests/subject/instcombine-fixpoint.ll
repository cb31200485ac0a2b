; One round of instcombine reaches no fixpoint here, which is no crash.
; RUN: not opt -disable-output -passes=instcombine %s
; RUN: ptrfuzz check --passes instcombine --passes 'function(sroa,instcombine<max-iterations=1>),verify' %s | FileCheck %s
; CHECK-COUNT-2: @f: {{.*}}: {{proved|bounded|tested}}

; RUN: exits 2 ptrfuzz check --passes 'instcombine<verify-fixpoint>' %s 2>&1 | FileCheck %s --check-prefix=ASKED
; ASKED: did not reach a fixpoint

define i64 @f(i64 %n, ptr %a) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %join ]
  %idx = mul nsw i64 %iv, -9223372036854775807
  %p = getelementptr inbounds i64, ptr %a, i64 %idx
  %cmp = icmp ult i64 %iv, 1
  br i1 %cmp, label %guarded, label %join
guarded:
  %v = load i64, ptr %p, align 8
  br label %join
join:
  %seen7 = phi i64 [ 0, %loop ], [ %v, %guarded ]
  %iv.next = add nuw nsw i64 %iv, 1
  %more = icmp ult i64 %iv.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %seen7
}
