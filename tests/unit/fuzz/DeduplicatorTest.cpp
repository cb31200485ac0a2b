#include "fuzz/Deduplicator.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

namespace {

const std::string Plain = "define void @f(ptr %a) {\n"
                          "  store i8 1, ptr %a\n"
                          "  ret void\n"
                          "}\n";
const std::string Masked = "define void @f(ptr %a) {\n"
                           "  %p = call ptr @llvm.ptrmask(ptr %a, i64 -4)\n"
                           "  store i8 1, ptr %p\n"
                           "  ret void\n"
                           "}\n";

struct DeduplicatorTest : testing::Test {
  DeduplicatorTest() {
    One.Share = [this](const Deduplicator::News &Note) {
      Notes.push_back(encode(Note));
    };
    One.learn(Found.Kind, {{{{"basic-aa", "alias", {"ptrmask"}}}}});
  }

  unsigned looksAt(Deduplicator &Who, const std::string &Program) const {
    return count_if(seq(100), [&](int) { return Who.affords(Found, Program); });
  }

  Record Found = {.Kind = {"aa", "noalias-overlaps"}, .Function = "f"};
  Deduplicator One{{}};
  std::vector<json::Value> Notes;
};

TEST_F(DeduplicatorTest, ALoudBugLeavesLooksForWhatItCannotExplain) {
  EXPECT_EQ(looksAt(One, Masked), 2U);
  EXPECT_EQ(looksAt(One, Plain), 4U);
  Found.Kind.Traits = "of another kind";
  EXPECT_EQ(looksAt(One, Masked), 1U);
}

TEST_F(DeduplicatorTest, ThroughAnOptOnlyTheFirstOfAKindIsFree) {
  Found.SubjectArguments = {"--analysis", "aa", "--opt", "opt-19"};
  EXPECT_EQ(looksAt(One, Plain), 1U);
}

TEST_F(DeduplicatorTest, EachSubjectEarnsItsOwnRation) {
  looksAt(One, Masked);
  for (const StringRef Subject : {"gvn", "aa"}) {
    for (unsigned I = 0; I < 1000; ++I)
      One.earn(Subject);
    EXPECT_EQ(looksAt(One, Masked), Subject == "aa" ? 1U : 0U);
  }
}

TEST_F(DeduplicatorTest, AnotherWorkerGoesOnFromTheNews) {
  EXPECT_TRUE(One.affords(Found, Masked));
  Deduplicator Other{{}};
  for (unsigned Round = 0; Round < 2; ++Round)
    for (const json::Value &Note : Notes)
      Other.hear(decode<Deduplicator::News>(Note));
  EXPECT_EQ(looksAt(Other, Masked), 1U);
  EXPECT_TRUE(Other.favourites().any());
  EXPECT_EQ(Other.favourites(), ingredientsFor("ptrmask"));
}

} // namespace
