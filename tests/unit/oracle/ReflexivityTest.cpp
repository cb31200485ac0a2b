// No program differs from its own copy, so any finding here is false.

#include "gen/Generator.h"
#include "ir/ProgramFile.h"
#include "oracle/Oracle.h"
#include "oracle/Source.h"
#include "subject/Subject.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;

TEST(Oracle, FindsNothingInAProgramsOwnCopy) {
  constexpr unsigned Programs = 50;
  Oracle Judge({.Inputs = 8, .MaxSteps = 20'000, .SolverBudget = 0});
  for (const Shape &S : allShapes()) {
    unsigned Tested = 0;
    for (unsigned Seed = 0; Seed < Programs; ++Seed) {
      LLVMContext Context;
      Random Rng(Seed);
      std::unique_ptr<Module> M = generate(S, Rng, Context);
      for (unsigned I = 0; I < Seed % 8; ++I)
        if (std::unique_ptr<Module> Changed = mutate(*M, Rng))
          M = std::move(Changed);
      const Function &F = *definedFunctions(*M).front();
      std::unique_ptr<Module> Copy;
      Source Original(F);
      const Judgement J =
          cantFail(Judge.judgeRefinement(Original, extractProgram(F, Copy)));
      EXPECT_NE(J.Result, Verdict::Unsound) << printProgram(*M);
      Tested += J.Result == Verdict::Tested;
    }
    EXPECT_GE(Tested, Programs / 2) << S.Name.str();
  }
}
