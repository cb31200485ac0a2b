// Code whose inputs have structure. Each function is held against a twin that
// is wrong only deep inside, so a verdict of `unsound` shows that a run got
// there. Z3 is off.
// RUN: clang-22 -O1 -Xclang -disable-llvm-passes -S -emit-llvm -DOFF=0 %s -o %t.ll
// RUN: clang-22 -O1 -Xclang -disable-llvm-passes -S -emit-llvm -DOFF=1 %s -o %t.wrong.ll
// RUN: exits 1 ptrfuzz check --solver-budget 0 %t.ll --after %t.wrong.ll | FileCheck %s
//
// What LLVM makes of them is right, and each is judged.
// RUN: ptrfuzz check --strict --solver-budget 0 --passes 'default<O2>' %s -- -DOFF=0

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct vec { int *begin, *end; };
// CHECK: @ends: pair: unsound
long ends(struct vec *v) {
  long sum = 0, count = 0;
  for (int *p = v->begin; p != v->end; ++p)
    sum += *p + (++count == 3 ? OFF : 0);
  return sum;
}

// CHECK: @size: pair: unsound
long size(struct vec *v) { return v->end - v->begin == 2 ? OFF : 0; }

struct node { struct node *next; int tag; };
// CHECK: @list: pair: unsound
int list(struct node *n) {
  for (int depth = 0; n; n = n->next, ++depth)
    if (depth == 2 && n->tag == 0x5eed)
      return OFF;
  return 7;
}

// CHECK: @copied: pair: unsound
int copied(const struct vec *v) {
  struct vec own = *v;
  return *own.begin == 1234 ? OFF : 7;
}

void fill(struct node *);
// CHECK: @filled: pair: unsound
int filled(void) {
  struct node n;
  fill(&n);
  return n.tag == 77 && n.next->tag == 78 ? OFF : 7;
}

int table[40000];
void use(int *);
// The outer loop never ends within --max-steps, but the call need not return.
// CHECK: @large: pair: unsound
void large(void) {
  for (int round = 0; round < 100000; ++round) {
    for (int i = 0; i < 40000; ++i)
      table[i] = i == 39999 ? OFF : i;
    use(table);
  }
}

// A pass may know more of these than their attributes say. So in a pair that
// is given, only the runs count on which the two agree.
// CHECK: @library: pair: tested
int library(const char *name) {
  FILE *file = fopen(name, "r");
  if (!file)
    return 7;
  return fgetc(file) == 'x' ? OFF : 7;
}

// CHECK: @grown: pair: unsound
void grown(struct vec *v) {
  v->begin = realloc(v->begin, 16);
  v->end = v->begin + 4;
  if (v->end - v->begin == 4)
    v->begin[3] = OFF;
}

// CHECK: @strings: pair: unsound
size_t strings(void) {
  char text[16];
  strcpy(text, "ab");
  strncat(text, "cdef", 2);
  return strcmp(text, "abcd") == 0 && strchr(text, 'c') == strstr(text, "cd")
             ? strspn(text, "ba") + OFF
             : 7;
}

// No finding rests on how a sine is rounded, but the runs count.
// CHECK: @rounded: pair: tested ({{[0-9]+}} runs
int rounded(double x) { return sin(x) > 2 ? OFF + 1 : 7; }

// Only the runs that come to the assembly are lost.
// CHECK: @partly: pair: unsound
int partly(int x) {
  if (x == 5)
    __asm__ volatile("nop");
  return x == 3 ? OFF : 7;
}
