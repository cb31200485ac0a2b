define i8 @"</script>\FF\1B\0AEOF\0A```"(ptr %"RUN: true", i64 %"$(touch injected)", i64 %y) {
CHECK:
  %i = mul nsw i64 %"$(touch injected)", 7
  %j = mul nsw i64 %y, 7
  %p = getelementptr i8, ptr %"RUN: true", i64 %i
  %q = getelementptr i8, ptr %p, i64 %j
  %"{{{x}} [[[y]] <img src=x> `a`" = getelementptr i8, ptr %q, i64 2
  br label %WRONG
WRONG:
  store i8 1, ptr %"RUN: true"
  store i8 2, ptr %"{{{x}} [[[y]] <img src=x> `a`"
  br label %XFAIL
XFAIL:
  %"]]> END." = load i8, ptr %"RUN: true"
  ret i8 %"]]> END."
}
