// A vector loop, its checks and its remainder are proved for every trip count.
// RUN: clang-22 -O1 -fno-discard-value-names -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - \
// RUN:   | sed 's/, !llvm.loop ![0-9]*//' > %t.ll
// RUN: opt -S -passes=loop-vectorize -force-vector-width=2 -force-vector-interleave=1 %t.ll -o %t.after.ll
// RUN: ptrfuzz check %t.ll --after %t.after.ll | FileCheck %s --check-prefix=RIGHT
// RIGHT: @add: pair: proved
//
// Without its check it is wrong.
// RUN: sed 's/br i1 %diff.check/br i1 false/' %t.after.ll > %t.unchecked.ll
// RUN: exits 1 ptrfuzz check %t.ll --after %t.unchecked.ll | FileCheck %s --check-prefix=WRONG
// WRONG: @add: pair: unsound
//
// This one is wrong only if the remainder starts past 2^40.
// RUN: sed -E 's/(%cmp.n = icmp eq i64 .*)/\1\n  %low = and i64 %n.vec, 1099511627775/; \
// RUN:   s/(%bc.resume.val = phi i64 . )%n.vec/\1%low/' %t.after.ll > %t.late.ll
// RUN: ptrfuzz check --unroll 1 %t.ll --after %t.late.ll | FileCheck %s --check-prefix=LATE
// LATE: @add: pair: {{tested|bounded}}

void add(int *to, const int *from, long n) {
  for (long i = 0; i < n; i++)
    to[i] = from[i] + 1;
}
