#include "subject/Footprint.h"
#include "ir/ProgramFile.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::IsEmpty;

namespace {

struct Footprint : testing::Test {
  LLVMContext Context;
  Program P = Program::whole(cantFail(parseProgram(R"(
    define i8 @f(ptr noalias %a, ptr noalias %b, i8 %n) {
    entry:
      %first = load i8, ptr %a
      br label %loop
    loop:
      %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %fixed = load i8, ptr %a
      %p = getelementptr i8, ptr %b, i8 %i
      %moving = load i8, ptr %p
      %sum = add i8 %fixed, %moving
      store i8 %sum, ptr %p
      %next = add i8 %i, 1
      %more = icmp ult i8 %next, %n
      br i1 %more, label %loop, label %exit
    exit:
      %last = load volatile i8, ptr %p
      ret i8 %first
    })",
                                                   "", Context)));

  Answer answerOf(const SubjectOptions &Options) const {
    return cantFail(createLoneSubject(Options))->run(P.entry());
  }
  static std::vector<std::string> names(ArrayRef<const Instruction *> Sites) {
    std::vector<std::string> Names;
    for (const Instruction *I : Sites)
      Names.push_back(I->hasName() ? I->getName().str() : I->getOpcodeName());
    return Names;
  }
  std::vector<std::string> sitesOf(const SubjectOptions &Options) const {
    return names(footprintOf(P.entry(), answerOf(Options)));
  }
};

TEST_F(Footprint, HasWhatWasRemovedOrMoved) {
  for (const char *Opt : {"", "opt-22"}) {
    EXPECT_THAT(sitesOf({.Pipelines = {"gvn"}, .Opt = Opt}),
                ElementsAre("fixed"));
    // The last load gets an address of its own, which has been sunk.
    EXPECT_THAT(sitesOf({.Pipelines = {"loop-mssa(licm)"}, .Opt = Opt}),
                ElementsAre("fixed", "last"));
  }
}

TEST_F(Footprint, TheFormOfALoopIsNoRewrite) {
  EXPECT_EQ(answerOf({.Pipelines = {"lcssa"}}).What, Answer::Kind::Rewritten);
  EXPECT_THAT(sitesOf({.Pipelines = {"lcssa"}}), IsEmpty());
}

TEST_F(Footprint, HasWhatAnAnalysisSpeaksOf) {
  EXPECT_THAT(sitesOf({.Analyses = {"aa"}}), testing::Contains("store"));
}

TEST_F(Footprint, ADifferenceIsWhereOnlyOneSideActs) {
  const Answer Acting = answerOf({.Pipelines = {"gvn"}});
  const Answer Idle = answerOf({.Pipelines = {"lcssa"}});
  EXPECT_THAT(names(differenceOf(P.entry(), Acting, Idle).Sites),
              ElementsAre("fixed"));
  EXPECT_THAT(differenceOf(P.entry(), Acting, Acting).Sites, IsEmpty());
}

} // namespace
