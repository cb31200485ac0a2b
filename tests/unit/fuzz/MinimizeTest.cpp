#include "fuzz/corpus/Minimize.h"
#include "support/Random.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;

TEST(ChooseCover, PrefersFewAndThenSmall) {
  std::vector<Covering> Programs = {
      {10, {1}}, {10, {2}}, {90, {1, 2, 3}}, {50, {1, 2, 3}}, {5, {}}};
  EXPECT_THAT(chooseCover(Programs), testing::ElementsAre(3));
}

TEST(ChooseCover, KeepsEveryFeatureAndNothingSpare) {
  Random Rng(1);
  size_t Dropped = 0;
  for (int Round = 0; Round < 200; ++Round) {
    std::vector<Covering> Programs(20);
    for (Covering &P : Programs) {
      P.Bytes = Rng.below(100);
      for (uint64_t Left = Rng.below(6); Left > 0; --Left)
        P.Features.push_back(Rng.below(25));
    }
    std::vector<size_t> Chosen = chooseCover(Programs);
    Dropped += Programs.size() - Chosen.size();
    auto Holders = [&](uint64_t Feature) {
      return count_if(Chosen, [&](size_t I) {
        return is_contained(Programs[I].Features, Feature);
      });
    };
    for (const Covering &P : Programs)
      for (uint64_t Feature : P.Features)
        ASSERT_GE(Holders(Feature), 1);
    for (size_t I : Chosen)
      ASSERT_TRUE(any_of(Programs[I].Features,
                         [&](uint64_t F) { return Holders(F) == 1; }));
  }
  EXPECT_GT(Dropped, 1000U);
}
