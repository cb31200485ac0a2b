; subject: --passes infer-address-spaces
; unsound-on: 19 22
; upstream: #219472
; witness: %p = the null of local memory
; confirmed: by reading the output
;
; That null has all bits set, so a mask makes it another pointer.
target triple = "amdgcn-amd-amdhsa"
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
define i1 @f(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  %low = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 -16)
  %any = icmp ne ptr %low, null
  ret i1 %any
}
