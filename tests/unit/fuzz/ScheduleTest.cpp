#include "fuzz/campaign/Schedule.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

namespace {

TEST(ScheduleTest, ACostlySubjectGetsFewerProgramsAndNoMoreWork) {
  const auto Subjects =
      cantFail(createFuzzingSubjects({.Pipelines = {"gvn", "licm", "dse"}}));
  Subject *Costly = Subjects[1].get();
  const std::vector<Schedule::Arm> Arms = {
      {findShape("phi-chain"), Subjects[0].get(), 1},
      {findShape("phi-chain"), Costly, 1},
      {findShape("copy-chain"), Subjects[2].get(), 2}};
  Schedule Plan(Arms);
  Random Rng(1);
  std::map<const Subject *, double> Spent;
  double Total = 0;
  for (unsigned I = 0; I < 50'000; ++I) {
    const Shape &Form = Plan.nextShape(Rng);
    std::vector<Subject *> Due;
    for (auto [A, S] : zip(Arms, Subjects))
      if (A.Form == &Form)
        Due.push_back(S.get());
    Plan.thin(Form, Due, Rng);
    ASSERT_FALSE(Due.empty());
    for (const Subject *S : Due) {
      const double Cost = S == Costly ? 50e3 : 2e3;
      Plan.record(&Form, *S, Cost, S == Due.front());
      Spent[S] += Cost;
      Total += Cost;
    }
  }
  for (const Schedule::Arm &A : Arms)
    EXPECT_NEAR(Spent[A.Under] / Total, A.Part / 4, 0.03) << A.Under->name();
}

} // namespace
