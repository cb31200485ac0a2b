// The vectorizer hoists its run-time check out of the outer loop, and widens it
// to all the rows, although the loop may leave early. With a huge `rows` the
// range wraps, and rows that overlap pass the check.
//
// RUN: exits 1 ptrfuzz check --passes loop-vectorize %s | FileCheck %s
//
// Natively, a row that is added to its own tail gives 201, but not with -O2.
// RUN: clang-22 -O0 %s %S/Inputs/add-rows-main.c -o %t.O0
// RUN: clang-22 -O2 %s %S/Inputs/add-rows-main.c -o %t.O2
// RUN: %t.O0
// RUN: exits 1 %t.O2
//
// Hoisting is to blame.
// RUN: clang-22 -O2 -mllvm -hoist-runtime-checks=false %s \
// RUN:   %S/Inputs/add-rows-main.c -o %t.fixed
// RUN: %t.fixed

// CHECK: hoisted-check.c:[[@LINE+1]]: @add_rows: loop-vectorize: unsound
void add_rows(unsigned char *dst, const unsigned char *src, long n,
              unsigned long rows, int *budget) {
  for (unsigned long r = 0; r < rows; r++) {
    for (long i = 0; i < n; i++)
      // CHECK: cause: {{memory-differs|promise-broken}}
      // CHECK-NEXT: at: {{.*}}hoisted-check.c:[[@LINE+1]]:
      dst[(long)r * 256 + i] += src[(long)r * 256 + i];
    if (*budget == 0)
      return;
    --*budget;
  }
}
