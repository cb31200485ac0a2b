; subject: --passes sccp
; %i is minus the address of %p: a plain offset from a nonnull pointer is taken to be nonnull.
define i1 @f(ptr nonnull %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  %null = icmp eq ptr %q, null
  ret i1 %null
}
