#include "fuzz/Mutator.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

namespace {

struct MutatorTest : testing::Test {
  static std::string problemWith(const std::string &Text) {
    LLVMContext Context;
    return toString(parseProgram(Text, "text", Context).takeError());
  }

  static constexpr size_t Roomy = 1 << 16;
  Mutator Generator{{findShape("forked-loop"), findShape("pointer-phi")}};
  Random Rng{1};
};

TEST_F(MutatorTest, StartsAfreshFromWhatIsNoProgram) {
  for (const char *Text : {"", "\n", "define void @f(", "@g = global i8 0"})
    for (int I = 0; I < 5; ++I)
      EXPECT_EQ(problemWith(Generator.next(Text, Roomy, Rng)), "");
}

TEST_F(MutatorTest, ShrinksToTheSizeAskedFor) {
  unsigned Shrunk = 0;
  for (int I = 0; I < 40; ++I) {
    std::string Text = Generator.fresh(Roomy, Rng);
    std::string Smaller = Mutator::change(Text, Text.size() - 1, Rng);
    EXPECT_LT(Smaller.size(), Text.size());
    if (Smaller.empty())
      continue;
    EXPECT_EQ(problemWith(Smaller), "");
    ++Shrunk;
  }
  EXPECT_GE(Shrunk, 30U);
  EXPECT_EQ(Generator.next("", 10, Rng), "");
}

TEST_F(MutatorTest, EveryTextHasADefinedRun) {
  std::string Text;
  unsigned Checked = 0;
  for (int I = 0; I < 500; ++I) {
    std::string Next = Generator.next(Text, Roomy, Rng);
    if (Next.empty())
      continue;
    Text = Next;
    LLVMContext Context;
    ASSERT_EQ(problemWith(Text), "") << Text;
    std::unique_ptr<Module> M = cantFail(parseProgram(Text, "", Context));
    EXPECT_EQ(toString(findDefinedRun(*M->getFunction("f")).takeError()), "")
        << Text;
    ++Checked;
  }
  EXPECT_GE(Checked, 450U);
}

TEST_F(MutatorTest, HalfOfEachShapeGetsAClaim) {
  constexpr unsigned Count = 300;
  unsigned Rows = 0;
  for (const std::unique_ptr<Subject> &S : cantFail(createSubjects({})))
    for (const Shape *Form : shapesFor(S->name())) {
      std::string Text;
      unsigned Claims = 0;
      for (unsigned I = 0; I < Count; ++I) {
        Text = Mutator({Form}).next(Text, Roomy, Rng);
        LLVMContext Context;
        std::unique_ptr<Module> M = cantFail(parseProgram(Text, "", Context));
        Answer::Kind TheAnswer = S->run(*M->getFunction("f")).What;
        Claims += TheAnswer == Answer::Kind::Claims ||
                  TheAnswer == Answer::Kind::Rewritten;
      }
      EXPECT_GE(Claims, Count / 2) << Form->Name.str();
      ++Rows;
    }
  EXPECT_GE(Rows, 2U);
}

} // namespace
