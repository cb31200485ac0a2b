#include "fuzz/Schedule.h"

#include <gtest/gtest.h>

using namespace ptrfuzz;

namespace {

const Arm Cheap = {"phi-chain", "gvn"};
const Arm Costly = {"phi-chain", "polly"};
const Arm Other = {"copy-chain", "dse"};

/// The parts of the cost by subject, after \p Programs more of them.
std::map<std::string, double> play(Schedule &Plan, unsigned Programs,
                                   const Arm &Rich,
                                   const Shape *Wish = nullptr) {
  Random Rng(1);
  Ledger Spent;
  for (unsigned I = 0; I < Programs; ++I) {
    const Shape *Next = Plan.next(Wish);
    for (const Arm &A : {Cheap, Costly, Other}) {
      if (A.Shape != Next->Name || !Plan.takes(A, Rng.next()))
        continue;
      Outlay Now = {A, 1, A == Costly ? 50e3 : 2e3, A == Rich ? 1.0 : 0.0};
      Plan.record(Now);
      Spent.add(Now);
    }
  }
  return Spent.sharesBy(&Arm::Subject);
}

struct ScheduleTest : testing::Test {
  Schedule Plan{{{Cheap, 1}, {Costly, 1}, {Other, 1}}};
};

TEST_F(ScheduleTest, ACostlySubjectGetsFewerProgramsAndNoMoreWork) {
  auto Shares = play(Plan, 20'000, {});
  ASSERT_EQ(Shares.size(), 3U);
  for (const auto &[Name, Share] : Shares)
    EXPECT_NEAR(Share, 1.0 / 3, 0.05) << Name;
}

TEST_F(ScheduleTest, WorkFollowsYieldDownToAFloor) {
  auto Shares = play(Plan, 100'000, Other);
  EXPECT_NEAR(Shares["dse"], 4.0 / 6, 0.05);
  EXPECT_NEAR(Shares["gvn"], 1.0 / 6, 0.05);
  EXPECT_NEAR(Shares["polly"], 1.0 / 6, 0.05);

  Shares = play(Plan, 400'000, Cheap);
  EXPECT_GT(Shares["gvn"], 0.6);
  EXPECT_LT(Shares["dse"], 0.22);
}

TEST_F(ScheduleTest, OneLuckyArmDoesNotTakeOver) {
  Plan = Schedule({{Cheap, 50}, {Costly, 1}, {Other, 49}});
  double Share = play(Plan, 100'000, Costly)["polly"];
  EXPECT_GT(Share, 0.03);
  EXPECT_LT(Share, 0.06);
}

TEST_F(ScheduleTest, ACorpusFullOfOneShapeTakesNoMore) {
  EXPECT_NEAR(play(Plan, 20'000, {}, findShape("copy-chain"))["dse"], 1.0 / 3,
              0.05);
}

} // namespace
