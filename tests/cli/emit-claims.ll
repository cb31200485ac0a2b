; What --emit-claims prints is IR, and is judged by its markers.
; RUN: ptrfuzz check --emit-claims --analysis laa %s > %t.ll
; RUN: FileCheck %s --check-prefix=CLAIMS < %t.ll
; RUN: opt -disable-output %t.ll
; RUN: ptrfuzz check %t.ll | FileCheck %s
; CLAIMS: ; {{.*}}emit-claims.ll: @copy: laa
; CLAIMS: call {{.*}}@ptrfuzz.
; CHECK:      @copy: markers: {{proved|bounded|tested}}
; CHECK-NEXT: 1 verdict: 1 {{proved|bounded|tested}}

; RUN: ptrfuzz check --emit-claims --passes gvn %S/Inputs/reload.ll | FileCheck %s --check-prefix=GVN
; GVN: %sum = add i32 %a, %a

define void @copy(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %iv = phi i64 [ 0, %entry ], [ %iv.next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %iv
  %v = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %iv
  store i32 %v, ptr %target
  %iv.next = add nuw nsw i64 %iv, 1
  %done = icmp eq i64 %iv.next, 100
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
