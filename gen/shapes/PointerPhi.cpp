// Diamonds whose phis merge equal or nearly equal addresses. A load follows
// each merge, and earlier accesses make it look redundant on some paths, while
// other writes and calls may or may not get in the way.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Perhaps a write that alias analysis has to tell apart from what is loaded.
static void interfere(Builder &B) {
  if (B.Rng.oneIn(2))
    return;
  auto Emit = [&] {
    if (B.wants(Ingredient::MemoryCall))
      opaqueCall(B, /*UseMemory=*/true);
    else
      access(B, address(B), /*Write=*/true);
  };
  maybeGuard(B, Emit);
}

/// Paths that meet again, and the address to load after that.
static Value *diamond(Builder &B, Value *Place) {
  if (B.wants(Ingredient::NoFork)) {
    const SmallVector<Instruction *> Ends = branch(B);
    B.at(B.Rng.pick(Ends), [&] { interfere(B); });
    return Place;
  }
  if (B.Rng.oneIn(2))
    return forkedAddress(B);
  Value *Merged = fork(B, [&](unsigned N) {
    if (N > 0 && B.wants(Ingredient::Neighbour))
      return neighbour(B, Place);
    return respell(B, Place);
  });
  return B.Rng.oneIn(4) ? neighbour(B, Merged) : Merged;
}

static void redundantLoad(Builder &B, Value *Ptr) {
  if (B.wants(Ingredient::RedundantSum)) {
    Value *Read =
        B.Rng.oneIn(2) ? readByCall(B, Ptr) : load(B, Ptr, B.getInt32Ty());
    auto *Sum = cast<Instruction>(withFlags(
        B, B.CreateAdd(Read, smallConstant(B, Read->getType()), "w")));
    Value *Early = anticipateResult(B, *Sum, [&] { interfere(B); });
    return output(B, B.CreateXor(Sum, Early, "w"));
  }
  LoadInst *Load = load(B, Ptr, accessType(B));
  anticipate(B, *Load, [&] { interfere(B); });
}

static void loopRegion(Builder &B, Value *Place) {
  countedLoop(B, [&] {
    if (B.Rng.oneIn(2))
      redundantLoad(B, diamond(B, Place));
    else if (B.Rng.oneIn(2))
      redundantLoad(B, B.Rng.oneIn(2) ? Place : freshAddress(B));
    access(B, address(B), /*Write=*/true);
  });
}

void buildPointerPhi(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy);
  Value *Place = freshAddress(B);
  const bool Loop = B.wants(Ingredient::Loop);
  const bool Reload = Loop || Rng.oneIn(2);
  if (Reload || Rng.oneIn(2))
    access(B, Place, !Rng.oneIn(3));
  extras(B);

  if (Loop) {
    loopRegion(B, Place);
  } else {
    Value *Ptr = Place;
    for (int Left = Rng.pick({1, 1, 1, 2}); Left > 0; --Left) {
      Ptr = diamond(B, Ptr);
      if (Rng.oneIn(4))
        interfere(B);
      redundantLoad(B, Ptr);
    }
  }

  if (Reload) {
    Value *Ptr = Rng.oneIn(2) ? usedAddress(B) : nullptr;
    if (!Loop)
      interfere(B);
    load(B, Ptr ? Ptr : Place, accessType(B));
  }
  // A last write decides which of the earlier ones are dead.
  if (Rng.oneIn(5))
    access(B, address(B), /*Write=*/true);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
