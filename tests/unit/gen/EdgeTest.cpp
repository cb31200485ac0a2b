#include "gen/edge/Edge.h"
#include "gen/Generator.h"
#include "gen/parts/Parts.h"
#include "ir/ProgramFile.h"
#include "oracle/Oracle.h"
#include "llvm/IR/Verifier.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

// Without vary()'s retries, which would hide a change that is broken.
TEST(Edge, EachChangeAppliesAndMostlyLeavesARunWithoutUB) {
  const unsigned Count = 6 * allShapes().size();
  LLVMContext Context;
  std::vector<std::string> Programs;
  for (const unsigned Seed : seq(Count)) {
    Random Rng(Seed);
    Programs.push_back(printProgram(
        *generate(allShapes()[Seed % allShapes().size()], Rng, Context)));
  }
  for (const gen::EdgeChange &Change :
       concat<const gen::EdgeChange>(gen::allHazards(), gen::allEnablers())) {
    SCOPED_TRACE(Change.Name.str());
    Random Rng(1);
    unsigned Changed = 0;
    unsigned Defined = 0;
    for (const std::string &Program : Programs) {
      const auto M = cantFail(parseProgram(Program, "", Context));
      gen::Builder B(*M->getFunction("f"), Rng);
      Instruction *At = B.pickInstruction(gen::isAccess);
      const auto Where = At ? gen::focusOn(B, *At, {}) : std::nullopt;
      const bool Applies = Where && Change.Apply(B, *Where);
      const Function &F = B.finish();
      ASSERT_FALSE(verifyModule(*M, &errs())) << Program << printProgram(*M);
      if (!Applies || printProgram(*M) == Program)
        continue;
      ++Changed;
      Defined += !errorToBool(findDefinedRun(F).takeError());
    }
    EXPECT_GE(Changed, 3U);
    EXPECT_GE(Defined, Changed / 3);
  }
}

TEST(Edge, AVariantFollowsItsSiteAndItsSeed) {
  LLVMContext Context;
  const auto M = cantFail(parseProgram(R"(
    define i32 @f(ptr %a) {
      store i32 1, ptr %a
      %site = load i32, ptr %a
      ret i32 %site
    })",
                                       "", Context));
  const Function &F = *M->begin();
  const Instruction *Site = F.front().front().getNextNode();
  unsigned Followed = 0;
  for (const unsigned Seed : seq(100U)) {
    Random Rng(Seed);
    Random Same(Seed);
    const Variant V = vary(F, Site, Step::AddHazard, Rng);
    ASSERT_TRUE(V.Owner);
    EXPECT_EQ(printProgram(*V.Owner),
              printProgram(*vary(F, Site, Step::AddHazard, Same).Owner));
    Followed += V.Site && V.Site->getName() == "site" &&
                V.Site->getModule() == V.Owner.get();
  }
  EXPECT_GE(Followed, 85U);
}
