; On usual inputs, LoopAccessAnalysis is right about this forked loop. Each fault
; is planted in its answer, and must be caught with its own cause.
; RUN: ptrfuzz check --analysis laa --emit-claims %s > %t.ll
; RUN: ptrfuzz check --addresses mappable --no-poison-inputs %t.ll | FileCheck %s --check-prefix=INTACT
; INTACT: @f: markers: proved

; High is one byte short.
; RUN: sed -E 's/(.*@ptrfuzz.range\(i32 0, .*, ptr )(%%[^)]*)\)/%%short = getelementptr i8, ptr \2, i64 -1\n\1%%short)/' \
; RUN:   %t.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=SHORT
; SHORT: cause: above-high
; SHORT: `store i32 %v, ptr %q, align 4` stays within group 0

; The fork has lost an arm.
; RUN: sed -E 's/(@ptrfuzz.within\(i1 true, i32 [0-9]), i32 [0-9]/\1/' \
; RUN:   %t.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=ARM
; ARM: cause: {{below-low|above-high}}
; ARM: `%v = load i32, ptr %p, align 4` stays within group {{[12]}}

; One of the two checks is gone.
; RUN: sed '/@ptrfuzz.check(i32 0, i32 2)/d' \
; RUN:   %t.ll | exits 1 ptrfuzz check - | FileCheck %s --check-prefix=UNCHECKED
; UNCHECKED: cause: pair-not-checked
; UNCHECKED: every range check passes on this input

define void @f(ptr %a, ptr %b, ptr %dst, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %odd = trunc i64 %i to i1
  %in.a = getelementptr inbounds i32, ptr %a, i64 %i
  %in.b = getelementptr inbounds i32, ptr %b, i64 %i
  %p = select i1 %odd, ptr %in.a, ptr %in.b
  %v = load i32, ptr %p, align 4
  %q = getelementptr inbounds i32, ptr %dst, i64 %i
  store i32 %v, ptr %q, align 4
  %i.next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
