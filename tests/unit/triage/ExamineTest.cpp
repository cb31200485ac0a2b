#include "triage/identify/Examine.h"
#include "gen/Generator.h"
#include "ir/ProgramFile.h"
#include "subject/Pipeline.h"
#include "support/Stack.h"
#include "triage/reduce/Edits.h"
#include "llvm/Support/Path.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;

namespace {

const SubjectOptions BasicAA = {.Analyses = {"aa"}, .AAPipeline = "basic-aa"};

/// Examines two-bugs.ll from the finding that \p Input gives.
std::vector<std::string> signaturesFrom(uint64_t Start, uint64_t Factor) {
  const std::string Text = cantFail(readFile(
      (sys::path::parent_path(__FILE__) + "/../../triage/Inputs/two-bugs.ll")
          .str()));
  LLVMContext Context;
  auto M = cantFail(parseProgram(Text, "", Context));
  const Function &F = *M->getFunction("f");
  auto Under = cantFail(createLoneSubject(BasicAA));
  Engine O({.Judging = {.Inputs = 0, .SolverBudget = 0}});
  O.Suggested = {{.Arguments = {{{APInt(64, Start), 1}},
                                {{APInt(64, 0x20000), 2}},
                                {{APInt(64, Factor)}},
                                {{APInt(64, Factor)}}},
                  .Objects = {{0x10000, 64}, {0x20000, 64}}}};
  Record R = recordFor(*Under, {}, "f");
  R.Violation = O.evaluate(F, *Under).Judged.Findings.at(0);
  R.Kind.Cause = R.Violation->Cause;
  R.Result = "unsound";

  std::vector<std::string> Found;
  for (const Reduced &Bug : cantFail(examine(R, Text)).Bugs) {
    EXPECT_EQ(Bug.What.Kind.Cause, R.Kind.Cause);
    Found.push_back(Bug.Signature.text());
  }
  return Found;
}

TEST(Examine, KeepsTheBugThatItStartedFrom) {
  const std::string Mask = "basic-aa: alias: ptrmask";
  const std::string Sum = "basic-aa: alias: no-wrap";
  EXPECT_THAT(signaturesFrom(0x10000, 0), ElementsAre(Mask, Sum));
  // Three times this is 2^63 - 2, and twice that is -4.
  EXPECT_THAT(signaturesFrom(0x10001, INT64_MAX / 3), ElementsAre(Sum, Mask));
}

// The generator's programs have every kind of instruction that edits look for.
TEST(Examine, EditsKeepWitnessAndProgramInStep) {
  using namespace reduce;
  unsigned Valid = 0;
  unsigned Made = 0;
  for (const Shape &Kind : allShapes())
    for (unsigned Seed = 0; Seed < 4; ++Seed) {
      LLVMContext Context;
      Random Rng(Seed);
      auto M = generate(Kind, Rng, Context);
      const Function &F = *M->getFunction("f");
      WorkItem S = WorkItem::of(F, cantFail(findDefinedRun(F)));
      S.Seen.Found.emplace();
      Proposals All(S);
      for (auto Propose :
           {proposeRemovals, proposeControl, proposeValues, proposePromises,
            proposeMemory, proposeTypes, proposeConstants})
        Propose(All);
      for (const Proposals::Edit &Change : All.Edits) {
        Candidate D(S);
        Change.Apply(D);
        const std::optional<WorkItem> Result = D.finish();
        ++Made;
        if (!Result)
          continue;
        ++Valid;
        ASSERT_EQ(Result->Input.Arguments.size(), Result->Entry->arg_size());
      }
    }
  EXPECT_GE(Made, 3000U);
  EXPECT_GE(Valid, Made * 9 / 10);
}

TEST(Pipeline, SplitsAndJoins) {
  const StringRef Text = "require<globals-aa>,function<eager-inv>(gvn<pre;no-"
                         "memdep>,loop-mssa(licm),dse),verify";
  std::vector<PassStep> Steps = splitPipeline(Text);
  ASSERT_EQ(Steps.size(), 5U);
  EXPECT_THAT(Steps[1].Parameters, ElementsAre("pre", "no-memdep"));
  EXPECT_EQ(joinPipeline(Steps), Text);
  EXPECT_EQ(joinPipeline(Steps[2]), "function<eager-inv>(loop-mssa(licm))");
}

TEST(Stack, ReadsBothOfLLVMsFormats) {
  EXPECT_THAT(
      topFrames(" #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, "
                "int) (/lib/libLLVM.so+0x1)\n"
                " #1 0x00007f02 (/lib/libc.so.6+0x3c050)\n"
                " #2 0x00007f03 abort ./stdlib/abort.c:81:7\n"
                " #3 0x00007f04 bool llvm::Walker<llvm::Pair<int, "
                "char>>::step(int) const (/lib/libLLVM.so+0x2)\n"
                "4  libLLVM.so.22.1 0x00007f05\n"
                "5  libLLVM.so.22.1 0x00007f06 "
                "llvm::GVNPass::processLoad(llvm::LoadInst*) + 39\n"),
      ElementsAre("llvm::Walker::step", "llvm::GVNPass::processLoad"));
}

} // namespace
