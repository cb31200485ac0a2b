; A pass that sees the whole module knows more of an internal global than its
; uses show at a glance. No finding may rest on a state that it has ruled out.
; RUN: ptrfuzz check --cross-check --passes early-cse \
; RUN:   --passes 'default<O2>' %s | FileCheck %s --implicit-check-not=disagree

@kept = internal global i8 3
@private = internal global i8 0
@target = internal global i8 1
@holder = internal global ptr @target

; Without its last store, a global is no constant on one side only.
; CHECK: @last_store: early-cse: proved
; CHECK: @last_store: default<O2>: tested ({{.*}}only the first call
define i8 @last_store() {
  %v = load i8, ptr @kept
  store i8 %v, ptr @kept
  ret i8 %v
}

; The address is stored, but no argument can hold it.
; CHECK: @address_in_a_local: default<O2>: tested
define i8 @address_in_a_local(ptr %p) {
  %slot = alloca ptr
  store ptr @private, ptr %slot
  %q = load ptr, ptr %slot
  store i8 1, ptr %q
  store i8 2, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}

; The address is in an initializer, but nothing ever writes through it.
; CHECK: @address_in_a_global: default<O2>: tested ({{.*}}only the first call
define i8 @address_in_a_global() {
  %q = load ptr, ptr @holder
  %v = load i8, ptr %q
  ret i8 %v
}
