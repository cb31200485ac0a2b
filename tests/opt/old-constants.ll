; Older releases fold instructions into constant expressions that are now gone.
; RUN: opt-15 -passes=instsimplify -S %s | FileCheck %s --check-prefix=FOLDED
; RUN: ptrfuzz check --opt opt-15 --passes instsimplify %s | FileCheck %s
; RUN: ptrfuzz check --opt opt-16 --passes instsimplify %s | FileCheck %s

; FOLDED: and (i64 ptrtoint
; CHECK: @f: instsimplify: {{proved|tested}}

@a = global [8 x i8] zeroinitializer
@b = global [8 x i8] zeroinitializer

define i64 @f(i1 %c) {
entry:
  %address = ptrtoint ptr @a to i64
  %low = and i64 %address, 6
  %p = getelementptr i8, ptr @b, i64 %low
  store i8 1, ptr %p
  br i1 %c, label %then, label %exit

then:
  %less = icmp ult ptr @a, %p
  %one = zext i1 %less to i64
  %sum = add i64 %one, %low
  br label %exit

exit:
  %result = phi i64 [ 0, %entry ], [ %sum, %then ]
  ret i64 %result
}
