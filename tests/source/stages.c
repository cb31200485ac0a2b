// Each subject meets a function as it does in -O2.
//
// RUN: ptrfuzz check %s -- -DSTEP=1 | FileCheck %s
// CHECK:      stages.c:[[#]]: @twice: gvn: no-claim
// CHECK-NOT:  @twice: laa
// RUN: ptrfuzz check --analysis laa --json %s -- -DSTEP=1 -O0 \
// RUN:   | FileCheck %s --check-prefix=JSON
//
// The call has been inlined and the loop rotated, but not yet vectorized.
// RUN: ptrfuzz check --analysis laa --emit-claims %s -- -DSTEP=3 \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=alloca \
// RUN:     --implicit-check-not="call i32 @twice" --implicit-check-not="x i32>"
// IR: call void {{.*}}@ptrfuzz.
// IR: add {{.*}}, 3

static int twice(int x) { return 2 * x; }

// JSON: "function":"scale","location":"{{.*}}stages.c:[[@LINE+2]]"
// JSON-SAME: "verdict":"{{proved|bounded}}"
void scale(int *a, const int *b, long n) {
  for (long i = 0; i < n; i++)
    a[i] = twice(b[i]) + STEP;
}
