; subject: --analysis aa --aa-pipeline scoped-noalias-aa
; %q is %p: a noalias list of more than 16 scopes is taken to hold the store's scope too.
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !1
  %v = load i32, ptr %q, !noalias !2
  ret i32 %v
}
!0 = distinct !{!0}
!1 = !{!3}
!2 = !{!4, !5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20}
!3 = distinct !{!3, !0}
!4 = distinct !{!4, !0}
!5 = distinct !{!5, !0}
!6 = distinct !{!6, !0}
!7 = distinct !{!7, !0}
!8 = distinct !{!8, !0}
!9 = distinct !{!9, !0}
!10 = distinct !{!10, !0}
!11 = distinct !{!11, !0}
!12 = distinct !{!12, !0}
!13 = distinct !{!13, !0}
!14 = distinct !{!14, !0}
!15 = distinct !{!15, !0}
!16 = distinct !{!16, !0}
!17 = distinct !{!17, !0}
!18 = distinct !{!18, !0}
!19 = distinct !{!19, !0}
!20 = distinct !{!20, !0}
