#include "fuzz/Mutator.h"
#include "store/ProgramFile.h"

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

TEST_F(MutatorTest, CrossesTwoTexts) {
  unsigned Crossed = 0;
  for (int I = 0; I < 40; ++I) {
    std::string Text = Generator.fresh(Roomy, Rng);
    std::string Donor = Generator.fresh(Roomy, Rng);
    EXPECT_EQ(Mutator::cross(Text, "junk", Roomy, Rng), "");
    std::string Child = Mutator::cross(Text, Donor, Roomy, Rng);
    if (Child.empty() || Child == Text)
      continue;
    EXPECT_EQ(problemWith(Child), "");
    ++Crossed;
  }
  EXPECT_GE(Crossed, 20U);
}

} // namespace
