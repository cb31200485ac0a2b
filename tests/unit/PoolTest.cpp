#include "fuzz/Pool.h"
#include "oracle/Random.h"

#include <gtest/gtest.h>

#include <set>

using namespace ptrfuzz;

namespace {

TEST(PoolTest, StaysSmallAndLosesNoFeature) {
  constexpr unsigned Features = 500;
  Random Rng(1);
  Pool Kept;
  std::map<std::string, std::vector<uint64_t>> Corpus;
  std::set<uint64_t> Seen;
  unsigned Replaced = 0;
  for (unsigned I = 0; I < 20'000; ++I) {
    std::vector<uint64_t> Own(1 + Rng.below(6));
    for (uint64_t &Feature : Own)
      Feature = Rng.below(Features);
    Seen.insert(Own.begin(), Own.end());
    std::string Name = std::to_string(I);
    Pool::Change Made = Kept.offer({Name, Rng.below(1000), true}, Own);
    if (Made.Joined)
      Corpus[Name] = Own;
    for (const std::string &Old : Made.Replaced)
      Replaced += Corpus.erase(Old);
  }
  std::set<uint64_t> Held;
  for (const auto &[Name, Own] : Corpus)
    Held.insert(Own.begin(), Own.end());
  EXPECT_EQ(Held, Seen);
  EXPECT_LE(Corpus.size(), Features);
  EXPECT_GT(Replaced, 100U);
}

TEST(PoolTest, ReplacesOnlyItsOwn) {
  Pool Kept;
  EXPECT_TRUE(Kept.offer({"seed", 900}, {1, 2}).Joined);
  EXPECT_FALSE(Kept.offer({"smaller", 10, true}, {1, 2}).Joined);
}

} // namespace
