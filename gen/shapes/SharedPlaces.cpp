// Many accesses to two or three places, scattered over guards, branches, exits
// and a loop. Nearly every access is redundant or dead on some path, so a pass
// has to get the paths, the iterations and the promises on them right.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *place(Builder &B) {
  Value *Ptr = B.Rng.oneIn(3) ? nullptr : usedAddress(B);
  if (!Ptr)
    Ptr = B.pickAvailable([&](Value *V) { return V->getType() == B.PtrTy; });
  return Ptr ? Ptr : base(B);
}

/// An address that changes from one iteration to the next.
static Value *movingPlace(Builder &B) {
  Value *Start = B.beforeLoop([&] { return place(B); });
  auto Strided = [&](Value *Base) {
    Value *Index = resize(B, indexSeed(B), B.indexType());
    Value *Ptr = element(B, Base, Index);
    return B.Rng.oneIn(3) ? neighbour(B, Ptr) : Ptr;
  };
  // The element that another access reaches an iteration sooner or later.
  if (Value *Used = usedAddress(B);
      Used && !B.loop()->isLoopInvariant(Used) && B.Rng.oneIn(2))
    return element(B, Used, integer(B.indexType(), B.Rng.pick({1, -1})));
  switch (B.Rng.below(4)) {
  case 0:
    return carry(B, Start, "walk",
                 [&](Value *Walk) { return neighbour(B, Walk); });
  case 1:
    return carry(B, Start, "lag", [&](Value *) {
      return B.Rng.oneIn(2) ? place(B) : neighbour(B, place(B));
    });
  default:
    return Strided(Start);
  }
}

static Value *newPlace(Builder &B) {
  if (B.wants(Ingredient::MirroredFork))
    if (Value *Mirror = mirroredFork(B))
      return Mirror;
  if (B.wants(Ingredient::MirroredFork) ||
      (!B.wants(Ingredient::NoFork) && B.Rng.oneIn(2))) {
    Value *First = place(B);
    return fork(B, [&](unsigned N) {
      Value *Other = B.pickAvailable(
          [&](Value *V) { return V->getType() == B.PtrTy && V != First; });
      return N && Other ? Other : First;
    });
  }
  if (B.loop() && !B.Rng.oneIn(4))
    return movingPlace(B);
  if (B.wants(Ingredient::LoadedPointer))
    return load(B, place(B), B.PtrTy);
  return (B.Rng.oneIn(3) ? respell : neighbour)(B, place(B));
}

static void statements(Builder &B, int64_t Count, unsigned Depth) {
  auto Nested = [&] { statements(B, B.Rng.between(1, 2), Depth + 1); };
  for (; Count > 0; --Count) {
    const uint64_t Kind = B.Rng.below(Depth < 2 ? 14 : 10);
    if (B.Rng.oneIn(8))
      extras(B);
    if (Kind < 10) {
      Value *Ptr = Kind < (B.loop() ? 5 : 8) ? place(B) : newPlace(B);
      access(B, Ptr, B.Rng.oneIn(2));
    } else if (B.wants(Ingredient::Equality)) {
      underEquality(B, place(B), Nested);
    } else if (Kind < 12) {
      guard(B, condition(B), Nested);
    } else if (Kind == 12) {
      sideExit(B, condition(B), Nested);
    } else {
      for (Instruction *End : branch(B))
        if (End->getNumSuccessors() == 1)
          B.at(End, Nested);
    }
  }
}

void buildSharedPlaces(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::Loop, 55},
             {Ingredient::SharedBase, 0},
             {Ingredient::NoFork, 55},
             {Ingredient::NoAlias, 40},
             {Ingredient::TypeTags, 30},
             {Ingredient::Scopes, 22},
             {Ingredient::Alloca, 25},
             {Ingredient::Masked, 12},
             {Ingredient::MixedWidths, 18},
             {Ingredient::Equality, 18},
             {Ingredient::LateUse, 45},
             {Ingredient::DataExit, 12},
             {Ingredient::Twin, 4},
             {Ingredient::Assume, 6},
             {Ingredient::NarrowCounter, 8},
             {Ingredient::NarrowIndex, 6},
             {Ingredient::PtrMask, 2}});
  for (int Left = Rng.pick({2, 2, 3}); Left > 0; --Left)
    if (Value *Object = base(B); Rng.oneIn(2))
      access(B, Object, !Rng.oneIn(3));
  if (B.wants(Ingredient::Loop)) {
    statements(B, Rng.between(0, 1), 1);
    countedLoop(B, [&] { statements(B, Rng.between(2, 4), 1); });
    statements(B, Rng.between(0, 1), 1);
  } else {
    statements(B, Rng.between(2, 5), 0);
  }
  access(B, place(B), /*Write=*/false);
  if (Rng.oneIn(4))
    access(B, place(B), /*Write=*/true);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
