; A malformed or misplaced marker is bad input. The message quotes it and says
; what is wrong, and the other functions are still judged.
; RUN: exits 2 ptrfuzz check %s > %t.out 2> %t.err
; RUN: FileCheck %s < %t.err
; RUN: FileCheck %s --check-prefix=GOOD --implicit-check-not=markers: < %t.out

; CHECK: @ptrfuzz.bogus({{.*}}: there is no such marker
define void @unknown(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.bogus()
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.given({{.*}}: expected a void call with (i1 predicate)
define void @operand_count(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.given()
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.independent({{.*}}: expected a void call with (constant lanes)
define void @operand_type(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.independent(i1 %c)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.range({{.*}}: its bounds differ in type
define void @mixed_bounds(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr addrspace(1) null)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.difference({{.*}}: its operands differ in type
define void @mixed_difference(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.difference(i64 0, i32 0, i64 1)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.range({{.*}}: the group has a range already
define void @two_ranges(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %a)
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %a)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.check({{.*}}: no @ptrfuzz.range ahead of it defines group 1
define void @no_group(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %a)
  call void (...) @ptrfuzz.check(i32 0, i32 1)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.given({{.*}}: it is not in the preheader of an innermost loop
define void @no_preheader(ptr %a, i1 %c) {
entry:
  br label %loop
loop:
  call void (...) @ptrfuzz.given(i1 true)
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.within({{.*}}: it is not in a loop with markers ahead of it
define void @no_claim(ptr %a, i1 %c) {
entry:
  br label %loop
loop:
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.within({{.*}}: no load or store follows it
define void @no_access(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %a)
  br label %loop
loop:
  store i8 0, ptr %a
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; CHECK: @ptrfuzz.within({{.*}}: the access has such a marker already
define void @two_withins(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.range(i32 0, ptr %a, ptr %a)
  br label %loop
loop:
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  call void (...) @ptrfuzz.within(i1 true, i32 0)
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; GOOD: @good: markers: proved
define void @good(ptr %a, i1 %c) {
entry:
  call void (...) @ptrfuzz.independent(i64 4)
  br label %loop
loop:
  store i8 0, ptr %a
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

declare void @ptrfuzz.bogus(...)
declare void @ptrfuzz.check(...)
declare void @ptrfuzz.difference(...)
declare void @ptrfuzz.given(...)
declare void @ptrfuzz.independent(...)
declare void @ptrfuzz.range(...)
declare void @ptrfuzz.within(...)
