// A loop with a few accesses, of which one or more choose their address anew in
// each iteration. At least one writes, or there would be nothing to check.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static void statement(Builder &B, bool Forked, bool Write) {
  auto MakeAddress = [&] { return Forked ? forkedAddress(B) : address(B); };
  // An address made ahead of its guard exists in iterations that do not use it.
  const bool Tested = B.wants(Ingredient::RangeTest);
  Value *Ptr = Tested || B.Rng.oneIn(2) ? MakeAddress() : nullptr;
  auto Emit = [&] {
    if (!Ptr)
      Ptr = MakeAddress();
    if (B.wants(Ingredient::SamePointer))
      access(B, Ptr, B.Rng.oneIn(3));
    access(B, Ptr, Write);
  };
  if (Tested)
    guard(B, rangeTest(B, Ptr), Emit);
  else
    maybeGuard(B, Emit);
}

static void body(Builder &B) {
  const bool Pair = B.wants(Ingredient::SymbolicDistance);
  if (Pair)
    copyAtUnknownDistance(B);
  const uint64_t Count = B.Rng.pick({2, 2, 3}) - (Pair ? 1 : 0);
  const uint64_t Forked =
      B.wants(Ingredient::NoFork) ? Count : B.Rng.below(Count);
  const uint64_t Writer =
      B.wants(Ingredient::EarlyStore) ? B.Rng.below(Count) : Count - 1;
  const uint64_t Extra = B.Rng.below(Count + 1);
  if (Extra == Count)
    extras(B);
  for (uint64_t I = 0; I < Count; ++I) {
    const bool Fork = I == Forked || B.wants(Ingredient::SecondFork) ||
                      B.wants(Ingredient::MirroredFork);
    auto Emit = [&] { statement(B, Fork, I == Writer || B.Rng.oneIn(5)); };
    // A fork within the only object is an unknown dependence, and that is all.
    if (I + 1 == Count && Forked < Count && B.wants(Ingredient::SeparateObject))
      B.without({Ingredient::SharedBase, Ingredient::Neighbour,
                 Ingredient::SamePointer},
                Emit);
    else
      Emit();
    if (I == Extra)
      extras(B);
  }
  if (B.wants(Ingredient::Reduction))
    reduction(B);
}

void buildForkedLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Loops);
  auto Inner = [&] { countedLoop(B, [&] { body(B); }); };
  if (B.wants(Ingredient::OuterLoop))
    countedLoop(B, Inner, "outer.");
  else
    Inner();
  // Only a fact known ahead of the loop can bound its trip count.
  if (B.wants(Ingredient::Assume))
    B.at(B.function().getEntryBlock().getTerminator(), [&] { assume(B); });
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
