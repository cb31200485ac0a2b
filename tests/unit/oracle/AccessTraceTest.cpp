#include "oracle/AccessTrace.h"
#include "ir/ProgramFile.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

TEST(AccessTrace, ALongRunKeepsItsEndsAndItsFault) {
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseProgram(R"(
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i8, ptr %p, i64 %i
  %v = load i8, ptr %q
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 1000000
  br i1 %done, label %exit, label %loop
exit:
  ret void
})",
                                                    "", Context));
  constexpr uint64_t Base = 0x10000, Middle = 500'000;
  Finding F{.Faults = {{0, {Base + Middle, Base + Middle + 1}}}};
  F.Replay.Objects = {{Base, 2 * Middle}};
  F.Replay.Arguments.emplace_back().push_back({APInt(64, Base), 1});
  AccessTrace Run = cantFail(traceAccesses(*M->begin(), F, 20'000'000));
  EXPECT_TRUE(Run.Defined);
  EXPECT_EQ(Run.Total, 2 * Middle);
  ASSERT_EQ(Run.Kept.size(), 13U);
  for (const TracedAccess &A : Run.Kept) {
    EXPECT_EQ(A.Iteration, A.Bytes.Low - Base);
    EXPECT_EQ(A.AtFault, A.Iteration == Middle);
  }
  EXPECT_TRUE(Run.Kept[6].AtFault);
  EXPECT_EQ(Run.Kept.back().Number, Run.Total - 1);
}
