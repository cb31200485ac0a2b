; Removing the last store to an internal global does not make it a constant on
; one side only: every run starts both sides with the same value.
; RUN: ptrfuzz check --cross-check --passes early-cse %s | FileCheck %s
; RUN: ptrfuzz check --cross-check --passes 'default<O2>' %s \
; RUN:   | FileCheck %s --check-prefix=MODULE
; CHECK: @f: early-cse: {{tested \(48 runs\)|bounded|proved}}

; A pass that sees the whole module may use the initializer.
; MODULE: @f: default<O2>: {{tested|bounded|proved}}

@g = internal global i8 3

define i8 @f() {
  %v = load i8, ptr @g
  store i8 %v, ptr @g
  ret i8 %v
}
