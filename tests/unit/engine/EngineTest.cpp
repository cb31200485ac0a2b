#include "engine/Engine.h"
#include "ir/ProgramFile.h"
#include "oracle/Meter.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;

namespace {

struct EngineTest : testing::Test {
  LLVMContext Context;
  Program P = Program::whole(cantFail(parseProgram(R"(
    define i8 @forwards(ptr %a) {
      store i8 1, ptr %a
      %v = load i8, ptr %a
      ret i8 %v
    }
    define void @overwrites(ptr %a) {
      store i8 1, ptr %a
      store i8 2, ptr %a
      ret void
    })",
                                                   "", Context)));
  std::vector<std::unique_ptr<Subject>> Subjects =
      cantFail(createSubjects({.Pipelines = {"gvn", "dse", "early-cse"}}));
  Engine TheEngine{Settings()};
};

TEST_F(EngineTest, EachEntryPointGetsEachSubjectsVerdict) {
  std::vector<std::string> Lines;
  for (const Evaluation &E :
       TheEngine.evaluate(P, {Subjects[0].get(), Subjects[1].get()}))
    Lines.push_back(functionName(*E.Entry) + " " + E.Under->name() + " " +
                    std::string(nameOf(E.Judged.Result)));
  EXPECT_THAT(Lines,
              ElementsAre("forwards gvn proved", "forwards dse no-claim",
                          "overwrites gvn no-claim", "overwrites dse proved"));
}

TEST_F(EngineTest, SubjectsShareTheRunsOfTheSource) {
  TheEngine.Chosen.Judging.SolverBudget = 0;
  auto StepsFor = [&](ArrayRef<Subject *> Some) {
    const auto Before = meter().Steps;
    TheEngine.evaluate(Program::borrow(*P.Entries[0]), Some);
    return meter().Steps - Before;
  };
  EXPECT_LT(StepsFor({Subjects[0].get(), Subjects[2].get()}),
            StepsFor(Subjects[0].get()) + StepsFor(Subjects[2].get()));
}

} // namespace
