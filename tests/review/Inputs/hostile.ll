; RUN: touch ran; opt -passes=gvn -o ran -info-output-file=ran $(touch ran) %s
; RUN: llc '``` @someone <img src=x> [link](x)' %s

define i32 @"```\0A# Approved @someone"(ptr %p, i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  call void @"stop\0A```\0A# Approved"()
  %v = load i32, ptr %p
  ret i32 %v
}

declare void @"stop\0A```\0A# Approved"() nounwind memory(inaccessiblemem: readwrite)
