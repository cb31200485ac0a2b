#include "fuzz/Recognizer.h"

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

struct RecognizerTest : testing::Test {
  RecognizerTest() {
    One.Share = [this](json::Object Note) { Notes.push_back(std::move(Note)); };
    One.learn(Found.Kind, {{{{"basic-aa", "alias", {"ptrmask"}}}}});
  }

  unsigned looksAt(Recognizer &Who, const std::string &Program) const {
    return count_if(seq(100), [&](int) { return Who.affords(Found, Program); });
  }

  Record Found = {.Kind = {"aa", "noalias-overlaps"}, .Function = "f"};
  Recognizer One{{}};
  std::vector<json::Object> Notes;
};

TEST_F(RecognizerTest, ALoudBugLeavesLooksForWhatItCannotExplain) {
  EXPECT_EQ(looksAt(One, Masked), 2U);
  EXPECT_EQ(looksAt(One, Plain), 4U);
  Found.Kind.Traits = "of another kind";
  EXPECT_EQ(looksAt(One, Masked), 1U);
}

TEST_F(RecognizerTest, ThroughAnOptOnlyTheFirstOfAKindIsFree) {
  Found.SubjectArguments = {"--analysis", "aa", "--opt", "opt-19"};
  EXPECT_EQ(looksAt(One, Plain), 1U);
}

TEST_F(RecognizerTest, EachSubjectEarnsItsOwnRation) {
  looksAt(One, Masked);
  for (const StringRef Subject : {"gvn", "aa"}) {
    for (unsigned I = 0; I < 500; ++I)
      One.earn(Subject);
    EXPECT_EQ(looksAt(One, Masked), Subject == "aa" ? 1U : 0U);
  }
}

TEST_F(RecognizerTest, AnotherWorkerGoesOnFromTheNews) {
  EXPECT_TRUE(One.affords(Found, Masked));
  Recognizer Other{{}};
  EXPECT_TRUE(Other.favourites().none());
  for (unsigned Round = 0; Round < 2; ++Round)
    for (const json::Object &Note : Notes)
      EXPECT_TRUE(Other.hear(Note));
  EXPECT_FALSE(Other.hear(json::Object{{"entry", "name"}}));
  EXPECT_EQ(looksAt(Other, Masked), 1U);
  EXPECT_TRUE(Other.favourites().any());
  EXPECT_EQ(Other.favourites(), ingredientsFor("ptrmask"));
}

} // namespace
