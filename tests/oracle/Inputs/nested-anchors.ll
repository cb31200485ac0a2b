; A wrapped address that the presolver measures others from contains one of them.
target datalayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"
target triple = "mips-unknown-linux-gnu"
@g = internal global i32 0
@g.1 = internal global i32 1
@ptr = global ptr @g
@ptr.2 = global ptr @g
define i32 @f(i32 %x, i32 %k, i32 %k1, i1 %cond, i16 %k2) {
entry:
  %v = load i32, ptr @g.1, align 1, !tbaa !0
  %v1 = load ptr, ptr @ptr, align 1, !tbaa !4
  store i32 %v, ptr %v1, align 1, !tbaa !6
  %v2 = load i32, ptr @g.1, align 1, !tbaa !0
  %v3 = load ptr, ptr @ptr.2, align 1, !tbaa !0
  store i32 %v2, ptr %v3, align 1, !tbaa !4
  %w = add nuw i32 %x, 32
  store i32 %w, ptr @g, align 1
  %v4 = load i32, ptr @g, align 1, !tbaa !6
  %w5 = add i32 %v4, 58
  store i32 %w5, ptr @g, align 1, !tbaa !0
  %ext = zext i32 %k to i64
  %p = getelementptr nusw i8, ptr %v3, i64 %ext
  %idx = or i64 %ext, 2305843009213693952
  %cmp1 = icmp ult i32 %k1, 0
  %fork = select i1 %cmp1, i64 %idx, i64 %ext
  %ext1 = sext i16 %k2 to i32
  %ext2 = zext i32 %ext1 to i64
  br i1 %cond, label %then, label %join
then:
  br label %join
join:
  %fork3 = phi i64 [ %fork, %then ], [ %ext2, %entry ]
  %p1 = getelementptr i8, ptr %p, i64 %fork3
  store i32 25, ptr %p1, align 1, !tbaa !6
  store i32 28, ptr @g, align 1, !tbaa !6
  %v6 = load i32, ptr @g, align 1, !tbaa !6
  %v7 = load i32, ptr @g, align 1, !tbaa !6
  %sum = add i32 %v6, %v7
  ret i32 %sum
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"char", !3, i64 0}
!3 = !{!"root"}
!4 = !{!5, !5, i64 0}
!5 = !{!"long", !2, i64 0}
!6 = !{!2, !2, i64 0}
