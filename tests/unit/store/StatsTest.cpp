#include "store/Stats.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

TEST(Stats, HistoryStaysBoundedAndEven) {
  Stats Total;
  for (unsigned I = 0; I < 5000; ++I)
    Total.add({.Programs = 10, .Seconds = 2});
  ASSERT_EQ(Total.History.size(), Stats::MaxMilestones);
  double Previous = 0;
  for (const Milestone &M : Total.History) {
    EXPECT_EQ(M.Programs, 5 * M.Seconds);
    EXPECT_LT(M.Seconds - Previous, 3 * Total.Seconds / Stats::MaxMilestones);
    Previous = M.Seconds;
  }
  EXPECT_EQ(Previous, Total.Seconds);
}

TEST(Stats, ALaterCampaignFollowsInTime) {
  FindingKind Old{"gvn", "old"}, New{"gvn", "new"};
  Stats Step{.Programs = 1, .Seconds = 3};
  Step.addFinding(Old);
  Stats First, Second;
  First.add(Step);
  Second.add(Step);
  Step.addFinding(New);
  Second.add(Step);
  First.add(Second);

  Stats Read;
  json::Path::Root Root;
  ASSERT_TRUE(fromJSON(toJSON(First), Read, Root));
  EXPECT_EQ(Read.FirstSeen.at(Old), 3);
  EXPECT_EQ(Read.FirstSeen.at(New), 9);
  ASSERT_EQ(Read.History.size(), 3U);
  EXPECT_EQ(Read.History[1].Seconds, 6);
  EXPECT_EQ(Read.History[1].Findings, 2U);
}

TEST(Stats, LoadsWithoutHistory) {
  json::Object Saved = toJSON(Stats{.Programs = 7});
  ASSERT_TRUE(Saved.erase("history"));
  Stats Read;
  json::Path::Root Root;
  ASSERT_TRUE(fromJSON(std::move(Saved), Read, Root));
  EXPECT_EQ(Read.Programs, 7U);
}
