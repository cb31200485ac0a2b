; DEFINE: %{diff} = env PLUGIN=%{plugin} exits 1 ptrfuzz diff --passes gvn %s %S/../../docs/plugin/narrow-store.ll
; RUN: %{diff} --opt linked --opt opt --opt %S/Inputs/patched-opt | FileCheck %s
; CHECK:      gvn linked 0 0 0 0 0 0 2 1
; CHECK-NEXT: gvn opt 0 0 0 0 0 0 2 1
; CHECK-NEXT: gvn {{.*}}patched-opt 1 1 0 0 0 0 1 0
; CHECK:      Newly unsound: 2
; CHECK-NEXT:   @dies: gvn: {{.*}}patched-opt: crash (the subject died of SIGABRT
; CHECK-NEXT:   @narrow: gvn: {{.*}}patched-opt: unsound
; CHECK:      Fixed: 0
; CHECK:      Changed in precision: 2
; CHECK:        patched-opt: load stronger: `%new = load i64, ptr %p, align 4`: kept -> eliminated

; RUN: %{diff} --opt %S/Inputs/patched-opt --opt linked | FileCheck %s --check-prefix=FIXED
; FIXED:      Newly unsound: 0
; FIXED:      Fixed: 2
; FIXED-NEXT:   @dies: gvn: linked: no longer a crash
; FIXED-NEXT:   @narrow: gvn: linked: no longer load-value-wrong

define i32 @dies(ptr %deadly) {
  store i32 1, ptr %deadly
  %v = load i32, ptr %deadly
  ret i32 %v
}

define i32 @lives(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
