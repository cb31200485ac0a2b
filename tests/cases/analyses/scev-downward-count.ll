; subject: --analysis scev
; unsound-on: 15 16 19 22
; upstream: #187472
; witness: any run
; confirmed: by reading the output
;
; The sum that rounds the count up wraps.
define i8 @f() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 120, %entry ], [ %next, %body ]
  %more = icmp sgt i8 %i, -30
  br i1 %more, label %body, label %exit
body:
  %next = add nsw i8 %i, -120
  br label %loop
exit:
  ret i8 %i
}
