; subject: --analysis svf-vfspta
; unsound-on: 22
; wrong-answer: the store to the second element kills what the first one holds

@a = global i32 0
@b = global i32 0
@holder = global { ptr, [2 x ptr] } zeroinitializer

define i32 @main() {
  %array = getelementptr { ptr, [2 x ptr] }, ptr @holder, i64 0, i32 1
  store ptr @a, ptr %array
  %second = getelementptr [2 x ptr], ptr %array, i64 0, i64 1
  store ptr @b, ptr %second
  %p = load ptr, ptr %array
  ret i32 0
}
