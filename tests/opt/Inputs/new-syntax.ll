; What older releases spell in another way, or lack.
target triple = "x86_64-unknown-linux-gnu"

@table = global [4 x i32] zeroinitializer
@second = global { ptr } { ptr getelementptr inbounds nuw (i8, ptr @table, i64 4) }

define i64 @flags(ptr %p, i32 %x, float %f) {
  %or = or disjoint i32 %x, 1
  %wide = zext nneg i32 %or to i64
  %narrow = trunc nuw nsw i32 %x to i8
  %real = uitofp nneg i8 %narrow to float
  %double = fpext nnan float %f to double
  %less = icmp samesign ult i32 %x, 4
  %q = getelementptr nusw nuw i8, ptr %p, i64 %wide
  store ptr getelementptr nuw (i8, ptr @table, i64 8), ptr %q
  store ptr @second, ptr %p, !captures !{!"address"}
  %address = ptrtoaddr ptr %q to i64
  ret i64 %address
}

define range(i32 0, 9) i32 @attributes(
    ptr captures(none) writable dead_on_unwind dereferenceable(4) %p,
    ptr captures(address) initializes((0, 4)) dead_on_return %q,
    float nofpclass(nan) %f) {
  store i32 0, ptr %q
  call void @mixed(ptr %p)
  call void @hidden() memory(inaccessiblemem: write)
  call void @both(ptr %p)
  call void @errno()
  call void @target()
  call void @pure()
  %v = load i32, ptr %p, !range !{i32 0, i32 9}
  ret i32 %v
}

define void @intrinsics(ptr %p, <4 x ptr> %each, <4 x i1> %mask, i64 %n) {
  %slot = alloca [4 x i32]
  %stack = call ptr @llvm.stacksave.p0()
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 %n), "separate_storage"(ptr %p, ptr %slot)]
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> splat (i32 7))
  %w = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 2 %each, <4 x i1> splat (i1 true), <4 x i32> %v)
  %"splat (" = add <4 x i32> %w, splat (i32 1)
  %back = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %"splat (")
  %steps = call <4 x i32> @llvm.stepvector.v4i32()
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %back, ptr align 1 %slot, <4 x i1> %mask)
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %steps, <4 x ptr> align 4 %each, <4 x i1> %mask)
  %order = call i8 @llvm.scmp.i8.i64(i64 %n, i64 0)
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.stackrestore.p0(ptr %stack)
  ret void
}

declare void @mixed(ptr) memory(read, argmem: readwrite)
declare void @hidden()
declare void @both(ptr) memory(argmem: read, inaccessiblemem: read)
declare void @errno() memory(errnomem: write)
declare void @target() memory(target_mem0: read)
declare void @pure() memory(none) nocreateundeforpoison
