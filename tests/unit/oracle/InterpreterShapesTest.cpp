// The interpreter against native runs of what the fuzzer gives it.

#include "gen/Generator.h"
#include "tests/unit/oracle/InterpreterNative.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;
using namespace ptrfuzz::test;

static constexpr unsigned Programs = 30;
static constexpr unsigned Tries = 10;

/// A program of shape \p S, moved to the host. Those for a target of another
/// kind would lose their point.
static std::unique_ptr<Module> generateForHost(const Shape &S, Random &Rng,
                                               LLVMContext &Context) {
  while (true) {
    std::unique_ptr<Module> M = generate(S, Rng, Context);
    if (M->getTargetTriple().getArch() == Triple::x86_64) {
      targetHost(*M);
      return M;
    }
  }
}

/// LLVM 22 splits such an access with the wrong step, which is a known bug.
static bool masksPaddedLanes(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.getName().starts_with("llvm.masked.") &&
           F.getName().contains("i24");
  });
}

static void expectAgreement(unsigned Mutations) {
  for (const Shape &S : allShapes()) {
    // tests/llc holds those with callees against native runs. No machine here
    // runs AMDGPU's code.
    if (S.HasCallees || S.Name == "flat-pointers")
      continue;
    SCOPED_TRACE(S.Name.str());
    NativeTally Counts = tallyInChild([&] {
      for (unsigned Seed = 0; Seed < Programs; ++Seed) {
        LLVMContext Context;
        Random Rng(mix(Seed, Mutations));
        std::unique_ptr<Module> M = generateForHost(S, Rng, Context);
        for (unsigned I = 0; I < Mutations; ++I)
          if (std::unique_ptr<Module> Changed = mutate(*M, Rng))
            M = std::move(Changed);
        if (!masksPaddedLanes(*M))
          compareWithNative(*M, Tries);
      }
    });
    for (const std::string &Failure : Counts.Failures)
      ADD_FAILURE() << Failure;
    EXPECT_GE(Counts.Programs, Programs * 3 / 4);
    EXPECT_GE(Counts.Runs, Programs * Tries / 2);
    // It writes its locals with memset.
    if (S.Name != "stack-slots")
      EXPECT_GE(Counts.Operations["store"], Programs * Tries / 8);
    EXPECT_GE(Counts.Operations["load"] + Counts.Operations["store"],
              Programs * Tries / 4);
    testing::Test::RecordProperty(S.Name.str(), Counts.Runs);
  }
}

TEST(Interpreter, AgreesWithNativeRunsOfGeneratedPrograms) {
  expectAgreement(/*Mutations=*/0);
}

TEST(Interpreter, AgreesWithNativeRunsOfMutatedPrograms) {
  expectAgreement(/*Mutations=*/4);
}
