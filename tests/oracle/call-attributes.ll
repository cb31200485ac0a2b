; What the attributes of a declared function let a pass do with the call itself.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=disagree
; RUN: exits 1 ptrfuzz check --strict --inputs 0 %s 2>&1 | proves-no-twin %s

; A call without effects may go.
; CHECK-LABEL: @src_dropped: pair: proved
define void @src_dropped() {
  call void @any() nounwind willreturn memory(none)
  ret void
}
define void @tgt_dropped() {
  ret void
}

; CHECK-LABEL: @src_dropped_wrong: pair: unsound
; CHECK: cause: call-differs
define void @src_dropped_wrong() {
  call void @any() nounwind willreturn
  ret void
}
define void @tgt_dropped_wrong() {
  ret void
}

; A call with effects must get the same arguments.
; CHECK-LABEL: @src_argument: pair: proved
define void @src_argument() {
  call void @take(i8 1)
  ret void
}
define void @tgt_argument() {
  call void @take(i8 1)
  ret void
}

; CHECK-LABEL: @src_argument_wrong: pair: unsound
; CHECK: cause: call-differs
define void @src_argument_wrong() {
  call void @take(i8 1)
  ret void
}
define void @tgt_argument_wrong() {
  call void @take(i8 2)
  ret void
}

; Two calls that only read agree, if nothing was written in between.
; CHECK-LABEL: @src_merged: pair: proved
define i8 @src_merged(ptr %p) {
  %a = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  %b = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  ret i8 %b
}
define i8 @tgt_merged(ptr %p) {
  %a = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  ret i8 %a
}

; CHECK-LABEL: @src_merged_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_merged_wrong(ptr %p) {
  %a = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  store i8 77, ptr %p
  %b = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  ret i8 %b
}
define i8 @tgt_merged_wrong(ptr %p) {
  %a = call i8 @get(ptr %p) nounwind willreturn memory(argmem: read)
  store i8 77, ptr %p
  ret i8 %a
}

; One that may read anywhere sees every store to an input.
; CHECK-LABEL: @src_anywhere: pair: proved
define i64 @src_anywhere(ptr %p) {
  %a = call i64 @count() nounwind willreturn memory(none)
  store i8 77, ptr %p
  %b = call i64 @count() nounwind willreturn memory(none)
  ret i64 %b
}
define i64 @tgt_anywhere(ptr %p) {
  %a = call i64 @count() nounwind willreturn memory(none)
  store i8 77, ptr %p
  ret i64 %a
}

; CHECK-LABEL: @src_anywhere_wrong: pair: unsound
; CHECK: cause: result-differs
define i64 @src_anywhere_wrong(ptr %p) {
  %a = call i64 @count() nounwind willreturn memory(read)
  store i8 77, ptr %p
  %b = call i64 @count() nounwind willreturn memory(read)
  ret i64 %b
}
define i64 @tgt_anywhere_wrong(ptr %p) {
  %a = call i64 @count() nounwind willreturn memory(read)
  store i8 77, ptr %p
  ret i64 %a
}

; It does the same to a local wherever that lies.
; CHECK-LABEL: @src_moved: pair: proved
define i8 @src_moved() {
  %unused = alloca i64
  %a = alloca i8
  store i8 77, ptr %a
  call void @fill(ptr captures(none) %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_moved() {
  %a = alloca i8
  store i8 77, ptr %a
  call void @fill(ptr captures(none) %a)
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @src_moved_wrong: pair: unsound
; CHECK: cause: result-differs
define i8 @src_moved_wrong() {
  %unused = alloca i64
  %a = alloca i8
  store i8 77, ptr %a
  call void @fill(ptr captures(none) %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_moved_wrong() {
  %a = alloca i8
  store i8 77, ptr %a
  call void @fill(ptr captures(none) %a)
  %v = load i8, ptr %a
  ret i8 77
}

; A call may never return, and so guard what follows.
; CHECK-LABEL: @src_halts: pair: proved
define void @src_halts(i1 %c) {
  %d = zext i1 %c to i8
  call void @any() nounwind willreturn memory(inaccessiblemem: readwrite)
  %r = udiv i8 1, %d
  ret void
}
define void @tgt_halts(i1 %c) {
  %d = zext i1 %c to i8
  %r = udiv i8 1, %d
  call void @any() nounwind willreturn memory(inaccessiblemem: readwrite)
  ret void
}

; CHECK-LABEL: @src_halts_wrong: pair: unsound
; CHECK: cause: new-ub
define void @src_halts_wrong(i1 %c) {
  %d = zext i1 %c to i8
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  %r = udiv i8 1, %d
  ret void
}
define void @tgt_halts_wrong(i1 %c) {
  %d = zext i1 %c to i8
  %r = udiv i8 1, %d
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  ret void
}

; If it unwinds, the caller sees memory as it was.
; CHECK-LABEL: @src_unwinds: pair: proved
define void @src_unwinds(ptr %p) {
  store i8 77, ptr %p
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}
define void @tgt_unwinds(ptr %p) {
  call void @any() nounwind memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @src_unwinds_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_unwinds_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @any() memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}
define void @tgt_unwinds_wrong(ptr %p) {
  call void @any() memory(inaccessiblemem: readwrite)
  store i8 2, ptr %p
  ret void
}

; A noalias result is an object that nobody else can see.
; CHECK-LABEL: @src_fresh: pair: unknown
define void @src_fresh() {
  %p = call ptr @allocate()
  store i8 77, ptr %p
  ret void
}
define void @tgt_fresh() {
  %p = call ptr @allocate()
  ret void
}

; CHECK-LABEL: @src_fresh_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_fresh_wrong() {
  %p = call ptr @make()
  store i8 77, ptr %p
  ret void
}
define void @tgt_fresh_wrong() {
  %p = call ptr @make()
  ret void
}

; A store to bytes that the callee initializes is dead.
; CHECK-LABEL: @src_initializes: pair: unknown
define void @src_initializes(ptr %p) {
  store i8 77, ptr %p
  call void @fill(ptr initializes((0, 1)) %p)
  ret void
}
define void @tgt_initializes(ptr %p) {
  call void @fill(ptr initializes((0, 1)) %p)
  ret void
}

; CHECK-LABEL: @src_initializes_wrong: pair: unsound
; CHECK: cause: memory-differs
define void @src_initializes_wrong(ptr %p) {
  store i8 77, ptr %p
  call void @fill(ptr %p)
  ret void
}
define void @tgt_initializes_wrong(ptr %p) {
  call void @fill(ptr %p)
  ret void
}

; A callee that writes through poison might do anything.
; CHECK-LABEL: @src_poison: pair: proved
define i8 @src_poison(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 5
  call void @fill(ptr %q)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_poison(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 5
  call void @fill(ptr %q)
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @src_poison_wrong: pair: unsound
; CHECK: cause: {{result|memory}}-differs
define i8 @src_poison_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 5
  call void @fill(ptr %q)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_poison_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 6
  call void @fill(ptr %q)
  %v = load i8, ptr %p
  ret i8 %v
}

declare void @any()
declare void @take(i8)
declare i8 @get(ptr)
declare i64 @count()
declare ptr @make()
declare noalias ptr @allocate()
declare void @fill(ptr) nounwind willreturn memory(argmem: write)
