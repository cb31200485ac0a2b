#include "fuzz/review/RunLines.h"
#include "fuzz/review/Topics.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

static std::vector<std::string> subjectsOf(StringRef Test) {
  std::vector<std::string> Labels;
  for (const TestRun &Run : readRunLines(Test).Runs)
    Labels.push_back(labelOf(Run.Subject));
  return Labels;
}

TEST(RunLines, TakesAPipelineHoweverItIsSpelled) {
  for (const char *Line :
       {"; RUN: opt -passes=gvn -S < %s | FileCheck %s",
        ";RUN: opt <%s --passes gvn -S|FileCheck %s -DX=opt\r\n",
        "; RUN: opt %s -p gvn -o %t && diff %s %t",
        "; RUN: opt -S \\\r\n; RUN:   -passes='gvn,verify' %s 2>&1\r\n",
        "; RUN: %if x86 %{ opt -passes=\"gvn\" -stats -debug-only=gvn %s %}"})
    EXPECT_THAT(subjectsOf(Line), ElementsAre("--passes gvn")) << Line;
  EXPECT_THAT(
      subjectsOf("; RUN: opt -O2 -S %s | opt -passes='gvn<pre;memdep>'"),
      ElementsAre("--passes 'default<O2>'", "--passes 'gvn<pre;memdep>'"));
}

TEST(RunLines, APrinterStandsForItsAnalysis) {
  EXPECT_THAT(subjectsOf(R"(
    ; RUN: opt -passes='print<access-info>' -disable-output %s 2>&1
    ; RUN: opt -aa-pipeline=tbaa -passes=aa-eval -print-all-alias-modref-info
    ; RUN: opt -passes='require<aa>,print<memoryssa-walker>' -verify-memoryssa
    ; RUN: opt -passes='loop-mssa(licm),print<memoryssa>')"),
              ElementsAre("--analysis laa", "--analysis aa --aa-pipeline tbaa",
                          "--analysis memoryssa", "--analysis memoryssa",
                          "--passes 'loop-mssa(licm)'"));
}

TEST(RunLines, KeepsTheFlagsOfPassesAndNoneThatTouchAFile) {
  const RunLines Read = readRunLines(
      "; RUN: opt -passes=loop-vectorize -force-vector-width 4 -enable-pre %s "
      "-mtriple aarch64 -mattr=+sve -pass-remarks-output=remarks -o out "
      "-load-pass-plugin=evil.so -any=../file -info-output-file=x");
  ASSERT_EQ(Read.Runs.size(), 1U);
  EXPECT_THAT(Read.Runs[0].Subject.LLVMFlags,
              ElementsAre("-enable-pre", "-force-vector-width=4"));
  EXPECT_EQ(Read.Runs[0].Target,
            (TargetOverride{.Triple = "aarch64", .Features = "+sve"}));
}

TEST(RunLines, SaysWhatItLeavesOut) {
  const RunLines Read = readRunLines(R"(
    ; RUN: llc < %s | FileCheck %s
    ; RUN: not opt -passes=gvn %s
    ; RUN: opt -passes=%{pipeline} %s
    ; RUN: opt -passes='print<domtree>' %s)");
  EXPECT_THAT(Read.Runs, IsEmpty());
  EXPECT_THAT(Read.LeftOut,
              ElementsAre(HasSubstr("only `opt`"), HasSubstr("meant to fail"),
                          HasSubstr("substitution"), HasSubstr("no pass")));
}
