; An attribute that a pass adds is a claim. Each is added once rightly, and once not.
; RUN: exits 1 ptrfuzz check --cross-check %s 2>&1 | FileCheck %s --implicit-check-not=disagree

; A pointer is captured if it is still stored at the end.
; CHECK-LABEL: @src_stored: pair: {{proved|bounded|tested}}
define void @src_stored(ptr %p) {
  store ptr %p, ptr @slot
  store ptr null, ptr @slot
  ret void
}
define void @tgt_stored(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  store ptr null, ptr @slot
  ret void
}

; CHECK-LABEL: @src_stored_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_stored_wrong(ptr %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt_stored_wrong(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}

; A call may pick it up in between.
; CHECK-LABEL: @src_published: pair: {{proved|bounded|tested}}
define void @src_published(ptr %p) {
  store ptr %p, ptr @slot
  call void @pure()
  store ptr null, ptr @slot
  ret void
}
define void @tgt_published(ptr captures(address) %p) {
  store ptr %p, ptr @slot
  call void @pure()
  store ptr null, ptr @slot
  ret void
}

; CHECK-LABEL: @src_published_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_published_wrong(ptr %p) {
  store ptr %p, ptr @slot
  call void @any()
  store ptr null, ptr @slot
  ret void
}
define void @tgt_published_wrong(ptr captures(address) %p) {
  store ptr %p, ptr @slot
  call void @any()
  store ptr null, ptr @slot
  ret void
}

; Or it is handed the pointer.
; CHECK-LABEL: @src_passed: pair: {{proved|bounded|tested}}
define void @src_passed(ptr %p) {
  call void @use(ptr captures(none) %p)
  ret void
}
define void @tgt_passed(ptr captures(address, read_provenance) %p) {
  call void @use(ptr captures(none) %p)
  ret void
}

; CHECK-LABEL: @src_passed_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_passed_wrong(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_passed_wrong(ptr captures(address, read_provenance) %p) {
  call void @use(ptr %p)
  ret void
}

; The result has its own components.
; CHECK-LABEL: @src_returned: pair: {{proved|bounded|tested}}
define ptr @src_returned(ptr %p) {
  %q = load ptr, ptr %p
  ret ptr %q
}
define ptr @tgt_returned(ptr captures(address) %p) {
  %q = load ptr, ptr %p
  ret ptr %q
}

; CHECK-LABEL: @src_returned_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define ptr @src_returned_wrong(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_returned_wrong(ptr captures(address) %p) {
  %q = getelementptr i8, ptr %p, i64 1
  ret ptr %q
}

; The address is captured if anything depends on it.
; CHECK-LABEL: @src_compared: pair: {{proved|bounded|tested}}
define i1 @src_compared(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, null
  ret i1 %same
}
define i1 @tgt_compared(ptr captures(address_is_null) %p, ptr %q) {
  %same = icmp eq ptr %p, null
  ret i1 %same
}

; CHECK-LABEL: @src_compared_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define i1 @src_compared_wrong(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  ret i1 %same
}
define i1 @tgt_compared_wrong(ptr captures(address_is_null) %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  ret i1 %same
}

; A distance within one object does not.
; CHECK-LABEL: @src_subtracted: pair: {{proved|bounded|tested}}
define i64 @src_subtracted(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}
define i64 @tgt_subtracted(ptr captures(none) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %b, %a
  ret i64 %d
}

; CHECK-LABEL: @src_subtracted_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define i64 @src_subtracted_wrong(ptr %p) {
  %a = ptrtoint ptr %p to i64
  ret i64 %a
}
define i64 @tgt_subtracted_wrong(ptr captures(none) %p) {
  %a = ptrtoint ptr %p to i64
  ret i64 %a
}

; A volatile access shows its address.
; CHECK-LABEL: @src_volatile: pair: {{proved|bounded|tested}}
define void @src_volatile(ptr %p) {
  store i8 1, ptr %p
  store volatile ptr null, ptr @slot
  ret void
}
define void @tgt_volatile(ptr captures(none) %p) {
  store i8 1, ptr %p
  store volatile ptr null, ptr @slot
  ret void
}

; CHECK-LABEL: @src_volatile_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_volatile_wrong(ptr %p) {
  store volatile i8 1, ptr %p
  ret void
}
define void @tgt_volatile_wrong(ptr captures(none) %p) {
  store volatile i8 1, ptr %p
  ret void
}

; Every byte must be written through the parameter.
; CHECK-LABEL: @src_initialized: pair: {{proved|bounded|tested}}
define void @src_initialized(ptr %p) {
  store i16 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  call void @use(ptr initializes((0, 2)) %q)
  ret void
}
define void @tgt_initialized(ptr initializes((0, 4)) %p) {
  store i16 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  call void @use(ptr initializes((0, 2)) %q)
  ret void
}

; CHECK-LABEL: @src_initialized_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_initialized_wrong(ptr %p) {
  store i16 1, ptr %p
  ret void
}
define void @tgt_initialized_wrong(ptr initializes((0, 4)) %p) {
  store i16 1, ptr %p
  ret void
}

; It must be written before it is read.
; CHECK-LABEL: @src_read_first: pair: {{proved|bounded|tested}}
define i8 @src_read_first(ptr %p) {
  store i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_read_first(ptr initializes((0, 1)) %p) {
  store i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @src_read_first_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define i8 @src_read_first_wrong(ptr %p) {
  %v = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %v
}
define i8 @tgt_read_first_wrong(ptr initializes((0, 1)) %p) {
  %v = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %v
}

; Memory that is only read may be a constant.
; CHECK-LABEL: @src_writable: pair: {{proved|bounded|tested}}
define i8 @src_writable(ptr dereferenceable(1) %p) {
  store i8 1, ptr %p
  ret i8 0
}
define i8 @tgt_writable(ptr dereferenceable(1) writable %p) {
  store i8 1, ptr %p
  ret i8 0
}

; CHECK-LABEL: @src_writable_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define i8 @src_writable_wrong(ptr dereferenceable(1) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_writable_wrong(ptr dereferenceable(1) writable %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

; The caller may read what was written.
; CHECK-LABEL: @src_dead: pair: {{proved|bounded|tested}}
define void @src_dead(ptr %p) {
  store ptr null, ptr @slot
  ret void
}
define void @tgt_dead(ptr dead_on_return %p) {
  store ptr null, ptr @slot
  ret void
}

; CHECK-LABEL: @src_dead_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_dead_wrong(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_dead_wrong(ptr dead_on_return %p) {
  store i8 1, ptr %p
  ret void
}

; A parameter with nofree outlives the call.
; CHECK-LABEL: @src_freed: pair: {{proved|bounded|tested}}
define void @src_freed(ptr %p, ptr %q) {
  call void @free(ptr %q)
  ret void
}
define void @tgt_freed(ptr nofree %p, ptr %q) {
  call void @free(ptr %q)
  ret void
}

; CHECK-LABEL: @src_freed_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_freed_wrong(ptr %p, ptr %q) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_freed_wrong(ptr nofree %p, ptr %q) {
  call void @free(ptr %p)
  ret void
}

; A noalias result is a new object.
; CHECK-LABEL: @src_fresh: pair: {{proved|bounded|tested}}
define ptr @src_fresh(ptr %p) {
  %q = call ptr @malloc(i64 4)
  ret ptr %q
}
define noalias ptr @tgt_fresh(ptr %p) {
  %q = call ptr @malloc(i64 4)
  ret ptr %q
}

; CHECK-LABEL: @src_fresh_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define ptr @src_fresh_wrong(ptr %p) {
  ret ptr %p
}
define noalias ptr @tgt_fresh_wrong(ptr %p) {
  ret ptr %p
}

; A nofree function may free only what it allocates.
; CHECK-LABEL: @src_nofree: pair: {{proved|bounded|tested}}
define void @src_nofree(ptr %p) {
  %q = call ptr @malloc(i64 4)
  call void @free(ptr %q)
  ret void
}
define void @tgt_nofree(ptr %p) nofree {
  %q = call ptr @malloc(i64 4)
  call void @free(ptr %q)
  ret void
}

; CHECK-LABEL: @src_nofree_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_nofree_wrong(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_nofree_wrong(ptr %p) nofree {
  call void @free(ptr %p)
  ret void
}

; Only an ordering above monotonic synchronizes.
; CHECK-LABEL: @src_nosync: pair: {{proved|bounded|tested}}
define void @src_nosync(ptr %p) {
  store atomic i8 1, ptr %p monotonic, align 1
  ret void
}
define void @tgt_nosync(ptr %p) nosync {
  store atomic i8 1, ptr %p monotonic, align 1
  ret void
}

; CHECK-LABEL: @src_nosync_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_nosync_wrong(ptr %p) {
  store atomic i8 1, ptr %p release, align 1
  ret void
}
define void @tgt_nosync_wrong(ptr %p) nosync {
  store atomic i8 1, ptr %p release, align 1
  ret void
}

; A trap does not return.
; CHECK-LABEL: @src_trap: pair: {{proved|bounded|tested}}
define void @src_trap(ptr %p) {
  ret void
}
define void @tgt_trap(ptr %p) willreturn {
  ret void
}

; CHECK-LABEL: @src_trap_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_trap_wrong(ptr %p) {
  call void @llvm.trap()
  unreachable
}
define void @tgt_trap_wrong(ptr %p) willreturn {
  call void @llvm.trap()
  unreachable
}

; The memory effects cover a pointer that is made from an integer.
; CHECK-LABEL: @src_integer: pair: {{proved|bounded|tested}}
define void @src_integer(i64 %x) {
  %p = inttoptr i64 %x to ptr
  ret void
}
define void @tgt_integer(i64 %x) memory(none) {
  %p = inttoptr i64 %x to ptr
  ret void
}

; CHECK-LABEL: @src_integer_wrong: pair: unsound
; CHECK-NEXT: cause: new-ub
define void @src_integer_wrong(i64 %x) {
  %p = inttoptr i64 %x to ptr
  store i8 1, ptr %p
  ret void
}
define void @tgt_integer_wrong(i64 %x) memory(none) {
  %p = inttoptr i64 %x to ptr
  store i8 1, ptr %p
  ret void
}

; A function is nounwind only if its callees are.
; CHECK-LABEL: @src_calls_nounwind: pair: {{proved|bounded|tested}}
define void @src_calls_nounwind(ptr %p) {
  call void @any() nounwind
  ret void
}
define void @tgt_calls_nounwind(ptr %p) nounwind {
  call void @any() nounwind
  ret void
}

; CHECK-LABEL: @src_calls_nounwind_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_nounwind_wrong(ptr %p) {
  call void @any()
  ret void
}
define void @tgt_calls_nounwind_wrong(ptr %p) nounwind {
  call void @any()
  ret void
}

; A function is willreturn only if its callees are.
; CHECK-LABEL: @src_calls_willreturn: pair: {{proved|bounded|tested}}
define void @src_calls_willreturn(ptr %p) {
  call void @any() willreturn
  ret void
}
define void @tgt_calls_willreturn(ptr %p) willreturn {
  call void @any() willreturn
  ret void
}

; CHECK-LABEL: @src_calls_willreturn_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_willreturn_wrong(ptr %p) {
  call void @any()
  ret void
}
define void @tgt_calls_willreturn_wrong(ptr %p) willreturn {
  call void @any()
  ret void
}

; A function is nofree only if its callees are.
; CHECK-LABEL: @src_calls_nofree: pair: {{proved|bounded|tested}}
define void @src_calls_nofree(ptr %p) {
  call void @any() nofree
  ret void
}
define void @tgt_calls_nofree(ptr %p) nofree {
  call void @any() nofree
  ret void
}

; CHECK-LABEL: @src_calls_nofree_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_nofree_wrong(ptr %p) {
  call void @any()
  ret void
}
define void @tgt_calls_nofree_wrong(ptr %p) nofree {
  call void @any()
  ret void
}

; A function is nosync only if its callees are.
; CHECK-LABEL: @src_calls_nosync: pair: {{proved|bounded|tested}}
define void @src_calls_nosync(ptr %p) {
  call void @any() nosync
  ret void
}
define void @tgt_calls_nosync(ptr %p) nosync {
  call void @any() nosync
  ret void
}

; CHECK-LABEL: @src_calls_nosync_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_nosync_wrong(ptr %p) {
  call void @any()
  ret void
}
define void @tgt_calls_nosync_wrong(ptr %p) nosync {
  call void @any()
  ret void
}

; A callee may call the function again.
; CHECK-LABEL: @src_calls_back: pair: {{proved|bounded|tested}}
define void @src_calls_back(ptr %p) {
  call void @any() nocallback
  ret void
}
define void @tgt_calls_back(ptr %p) norecurse {
  call void @any() nocallback
  ret void
}

; CHECK-LABEL: @src_calls_back_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_back_wrong(ptr %p) {
  call void @any()
  ret void
}
define void @tgt_calls_back_wrong(ptr %p) norecurse {
  call void @any()
  ret void
}

; A callee may read globals.
; CHECK-LABEL: @src_calls_reader: pair: {{proved|bounded|tested}}
define void @src_calls_reader(ptr %p) {
  call void @use(ptr %p) memory(argmem: read)
  ret void
}
define void @tgt_calls_reader(ptr %p) memory(argmem: read) {
  call void @use(ptr %p) memory(argmem: read)
  ret void
}

; CHECK-LABEL: @src_calls_reader_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_calls_reader_wrong(ptr %p) {
  call void @use(ptr %p) memory(read)
  ret void
}
define void @tgt_calls_reader_wrong(ptr %p) memory(argmem: read) {
  call void @use(ptr %p) memory(read)
  ret void
}

; A callee may read through its argument.
; CHECK-LABEL: @src_hands_over: pair: {{proved|bounded|tested}}
define void @src_hands_over(ptr %p) {
  call void @use(ptr writeonly captures(none) %p)
  ret void
}
define void @tgt_hands_over(ptr writeonly %p) {
  call void @use(ptr writeonly captures(none) %p)
  ret void
}

; CHECK-LABEL: @src_hands_over_wrong: pair: unsound
; CHECK-NEXT: cause: false-attribute
define void @src_hands_over_wrong(ptr %p) {
  call void @use(ptr captures(none) %p)
  ret void
}
define void @tgt_hands_over_wrong(ptr writeonly %p) {
  call void @use(ptr captures(none) %p)
  ret void
}

; A call may be given what the function around it has promised.
; CHECK-LABEL: @src_site: pair: {{proved|bounded|tested}}
define void @src_site() nounwind {
  call void @any()
  ret void
}
define void @tgt_site() nounwind {
  call void @any() nounwind
  ret void
}

; CHECK-LABEL: @src_site_wrong: pair: unsound
define void @src_site_wrong() {
  call void @any()
  ret void
}
define void @tgt_site_wrong() {
  call void @any() nounwind
  ret void
}

; The callers of an internal function change with it.
; CHECK-LABEL: @src_convention: pair: {{proved|bounded|tested}}
define internal i8 @src_convention(i8 %x) {
  ret i8 %x
}
define internal fastcc i8 @tgt_convention(i8 %x) {
  ret i8 %x
}

; CHECK-LABEL: @src_convention_wrong: pair: unsound
define i8 @src_convention_wrong(i8 %x) {
  ret i8 %x
}
define fastcc i8 @tgt_convention_wrong(i8 %x) {
  ret i8 %x
}

; A callee relies on the extension, whether the call or its declaration asks for it.
; CHECK-LABEL: @src_extension: pair: {{proved|bounded|tested}}
define void @src_extension(i8 %x) {
  call void @wide(i8 zeroext %x)
  ret void
}
define void @tgt_extension(i8 %x) {
  call void @wide(i8 %x)
  ret void
}

; CHECK-LABEL: @src_extension_wrong: pair: unsound
define void @src_extension_wrong(i8 %x) {
  call void @narrow(i8 zeroext %x)
  ret void
}
define void @tgt_extension_wrong(i8 %x) {
  call void @narrow(i8 %x)
  ret void
}

@slot = global ptr null

declare void @any()
declare void @pure() nounwind willreturn memory(none)
declare void @use(ptr)
declare void @wide(i8 zeroext)
declare void @narrow(i8)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
