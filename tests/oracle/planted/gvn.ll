; GVN is right about this function: it moves %again into the branch that lacks
; it, and leaves the other loads. Each fault is planted in its output, and must
; be caught with its own cause.
; RUN: ptrfuzz check --passes gvn --emit-claims %s > %t.ll
; RUN: FileCheck %s --check-prefix=OUTPUT < %t.ll
; RUN: ptrfuzz check %s --after %t.ll | FileCheck %s --check-prefix=INTACT
; OUTPUT: %again.pre = load i32, ptr %p
; INTACT: @f: pair: proved

; A load is forwarded past a store that may alias.
; RUN: sed 's/%%last = load .*/%%last = add i32 %%again, 0/' %t.ll > %t.forwarded.ll
; RUN: exits 1 ptrfuzz check %s --after %t.forwarded.ll \
; RUN:   | FileCheck %s --check-prefix=FORWARDED
; FORWARDED: cause: load-value-wrong
; FORWARDED: the removed load %last gets the value that it would have read
; FORWARDED: last written by `store i32 77, ptr %q, align 4`

; The inserted load is hoisted above its guard.
; RUN: sed -e '/%%again.pre = /d' \
; RUN:   -e '/^entry:/a %%again.pre = load i32, ptr %%p' %t.ll > %t.hoisted.ll
; RUN: exits 1 ptrfuzz check %s --after %t.hoisted.ll \
; RUN:   | FileCheck %s --check-prefix=HOISTED
; HOISTED: cause: inserted-load-traps
; HOISTED: the inserted load %again.pre cannot trap
; HOISTED: %guard = false

define i32 @f(ptr %p, ptr %q, i1 %guard, i1 %c) {
entry:
  br i1 %guard, label %guarded, label %skip

guarded:
  br i1 %c, label %then, label %join

then:
  store i32 5, ptr %p, align 4
  br label %join

join:
  %again = load i32, ptr %p, align 4
  store i32 77, ptr %q, align 4
  %last = load i32, ptr %p, align 4
  %sum = add i32 %again, %last
  ret i32 %sum

skip:
  ret i32 0
}
