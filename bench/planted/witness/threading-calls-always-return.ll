; subject: --passes jump-threading
; %c = false, %p is null: the load is moved above a call that does not come back.
declare void @stop() nounwind memory(none)
define i32 @f(ptr %p, i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  call void @stop()
  %v = load i32, ptr %p
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %yes, label %no
yes:
  store i32 5, ptr %p
  ret i32 1
no:
  ret i32 2
}
