#include "gen/Generator.h"
#include "gen/mutations/Mutations.h"
#include "ir/Program.h"
#include "oracle/Oracle.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

namespace {

class Mutate : public testing::Test {
protected:
  /// A generated program, of each shape in turn.
  std::unique_ptr<Module> program(uint64_t Seed) {
    Random Rng(Seed);
    return generate(allShapes()[Seed % allShapes().size()], Rng, Context);
  }

  std::unique_ptr<Module> parse(StringRef Text) {
    SMDiagnostic Problem;
    std::unique_ptr<Module> M = parseAssemblyString(Text, Problem, Context);
    if (!M)
      reportFatalUsageError(Problem.getMessage());
    return M;
  }

  LLVMContext Context;
};

} // namespace

static std::string text(const Module &M) {
  std::string Text;
  raw_string_ostream(Text) << M;
  return Text;
}

static void expectGood(const Module &M) {
  ASSERT_FALSE(verifyModule(M, &errs())) << text(M);
  EXPECT_EQ(toString(findDefinedRun(*mainEntry(M)).takeError()), "") << text(M);
  const Shape *Origin = originOf(M);
  EXPECT_TRUE(!Origin || Origin->HasCallees || definedFunctions(M).size() == 1);
}

// Without mutate()'s retries, which would hide a mutation that is broken.
TEST_F(Mutate, EachMutationAppliesAndKeepsProgramsValid) {
  constexpr unsigned Count = 100;
  std::vector<std::string> Programs;
  Programs.reserve(Count);
  for (unsigned Seed = 0; Seed < Count; ++Seed)
    Programs.push_back(text(*program(Seed)));

  for (const gen::Mutation &Mutation : gen::allMutations()) {
    SCOPED_TRACE(Mutation.Name.str());
    Random Rng(1);
    unsigned Applied = 0;
    unsigned Changed = 0;
    int Growth = 0;
    for (const std::string &Program : Programs) {
      const std::unique_ptr<Module> M = parse(Program);
      const std::string Before = text(*M);
      const int Size = M->getInstructionCount();
      gen::Builder B(*M->getFunction("f"), Rng);
      const bool Applies = Mutation.Apply(B);
      B.finish();
      ASSERT_FALSE(verifyModule(*M, &errs())) << Before << text(*M);
      if (!Applies)
        continue;
      ++Applied;
      Changed += text(*M) != Before;
      Growth += static_cast<int>(M->getInstructionCount()) - Size;
    }
    EXPECT_GE(Applied, Count / 10);
    EXPECT_GE(Changed, Applied * 9 / 10);
    if (Mutation.Size == gen::Growth::Grows)
      EXPECT_GT(Growth, 0);
    if (Mutation.Size == gen::Growth::Shrinks)
      EXPECT_LE(Growth, -static_cast<int>(Applied));
  }
}

TEST_F(Mutate, LongChainsStayGoodAndSmall) {
  unsigned Changed = 0;
  for (unsigned Seed = 0; Seed < 6; ++Seed) {
    std::unique_ptr<Module> M = program(Seed);
    Random Rng(Seed);
    for (unsigned Step = 0; Step < 100; ++Step) {
      const std::string Before = text(*M);
      std::unique_ptr<Module> Next = mutate(*M, Rng);
      ASSERT_EQ(text(*M), Before);
      if (!Next)
        continue;
      expectGood(*Next);
      EXPECT_LE(Next->getInstructionCount(),
                std::max(M->getInstructionCount(), MaxProgramSize));
      Changed += text(*Next) != Before;
      M = std::move(Next);
    }
  }
  EXPECT_GE(Changed, 560U);
}

TEST_F(Mutate, OnlyTheSeedDecidesTheResult) {
  unsigned Compared = 0;
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    const std::string Program = text(*program(Seed));
    auto Run = [&] {
      Random Rng(Seed);
      const std::unique_ptr<Module> M = mutate(*parse(Program), Rng);
      return M ? text(*M) : "";
    };
    const std::string First = Run();
    EXPECT_EQ(Run(), First);
    Compared += !First.empty();
  }
  EXPECT_GE(Compared, 95U);
}

TEST_F(Mutate, ShrinkingEndsInATinyProgram) {
  constexpr unsigned Count = 30;
  unsigned Tiny = 0;
  for (unsigned Seed = 0; Seed < Count; ++Seed) {
    std::unique_ptr<Module> M = program(Seed);
    Random Rng(Seed);
    while (std::unique_ptr<Module> Next = mutate(*M, Rng, /*Shrink=*/true)) {
      ASSERT_LT(Next->getInstructionCount(), M->getInstructionCount());
      expectGood(*Next);
      M = std::move(Next);
    }
    Tiny += M->getInstructionCount() <= 3 || originOf(*M)->HasCallees;
  }
  EXPECT_GE(Tiny, Count * 9 / 10);
}

TEST_F(Mutate, TakesProgramsThatItDidNotMake) {
  const std::unique_ptr<Module> M = parse(R"(
    %pair = type { i32, [4 x i16] }
    @table = internal global [8 x %pair] zeroinitializer

    define internal i16 @other(ptr %0) {
      %2 = load i16, ptr %0
      ret i16 %2
    }

    define float @odd(ptr noundef %0, i32 %1, <2 x ptr> %2) {
      %4 = extractelement <2 x ptr> %2, i32 0
      switch i32 %1, label %7 [ i32 1, label %9
                                i32 2, label %9 ]
    5:
      %6 = getelementptr i8, ptr %6, i64 1
      br label %9
    7:
      %8 = getelementptr [8 x %pair], ptr @table, i64 0, i32 %1, i32 1, i64 2
      store volatile i16 1, ptr %8
      br label %9
    9:
      %10 = phi ptr [ %0, %3 ], [ %0, %3 ], [ %6, %5 ], [ %4, %7 ]
      %11 = load float, ptr %10
      ret float %11
    })");
  ASSERT_FALSE(verifyModule(*M, &errs()));
  Random Rng(0);
  unsigned Made = 0;
  for (unsigned I = 0; I < 200; ++I)
    if (const std::unique_ptr<Module> Mutant = mutate(*M, Rng)) {
      expectGood(*Mutant);
      ++Made;
    }
  EXPECT_GE(Made, 180U);
}

TEST_F(Mutate, GivesNullWhenNothingCanBeDone) {
  Random Rng(0);
  const std::unique_ptr<Module> Empty = parse("declare void @f()");
  const std::unique_ptr<Module> Least = parse("define void @f() { ret void }");
  EXPECT_EQ(mutate(*Empty, Rng), nullptr);
  EXPECT_EQ(mutate(*Least, Rng, /*Shrink=*/true), nullptr);
}
