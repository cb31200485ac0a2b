// Accesses at sums of scaled unknowns from a shared base. Whether two of them
// meet turns on divisibility, on known bits, and on which steps may wrap.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// An unknown with some bits known, or pushed out at the top.
static Value *knownBits(Builder &B, Value *V) {
  Type *Ty = V->getType();
  const unsigned Width = Ty->getIntegerBitWidth();
  const APInt Bit = APInt::getOneBitSet(Width, B.Rng.below(Width));
  if (B.Rng.oneIn(3))
    V = B.CreateAnd(V, B.getInt(Bit - 1), "idx");
  else
    V = B.CreateOr(V, B.getInt(Bit), "idx");
  if (B.Rng.oneIn(3))
    return V;
  return B.CreateShl(V, integer(Ty, B.Rng.between(1, Width - 1)), "idx");
}

/// \p Factor is shared by the terms of a program, so that it divides their sum.
static Value *term(Builder &B, int64_t Factor, bool First) {
  if (B.Rng.oneIn(5))
    return index(B);
  Value *V = indexSeed(B);
  // Terms of one unknown are merged, and cannot cancel each other.
  if (!First && isa<Argument, PHINode>(V) && !V->use_empty())
    V = B.addParameter(V->getType(), "k");
  if (B.wants(Ingredient::NonAffine))
    V = knownBits(B, V);
  else if (Factor != 1)
    V = withFlags(B, B.CreateMul(V, integer(V->getType(), Factor), "idx"));
  return resize(B, V, B.indexType());
}

static Value *sum(Builder &B, Value *Ptr, int64_t Factor) {
  Value *Term = nullptr;
  for (int Left = B.Rng.pick({0, 0, 1, 1, 2, 2, 3}); Left > 0; --Left) {
    if (!Term || !B.wants(Ingredient::RepeatedIndex))
      Term = term(B, Factor, /*First=*/!Term);
    Ptr = element(B, Ptr, Term);
  }
  return B.Rng.oneIn(3) ? Ptr : neighbour(B, Ptr);
}

static Value *place(Builder &B, Value *Base, int64_t Factor) {
  if (B.loop() && B.wants(Ingredient::HeaderPhi))
    return carry(B, base(B), "lag", [&](Value *) { return address(B); });
  if (B.wants(Ingredient::MirroredFork))
    return forkedAddress(B);
  if (B.Rng.oneIn(4))
    return address(B);
  if (B.wants(Ingredient::NoFork) || B.Rng.oneIn(2))
    return sum(B, Base, Factor);
  if (B.Rng.oneIn(2))
    return forkedAddress(B);
  return fork(B, [&](unsigned) { return sum(B, Base, Factor); });
}

void buildAliasQuery(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NoFork, 50},
             {Ingredient::PhiArms, 50},
             {Ingredient::MirroredFork, 15},
             {Ingredient::ByteOffset, 60},
             {Ingredient::RepeatedIndex, 40},
             {Ingredient::NonAffine, 25},
             {Ingredient::MixedFlags, 55},
             {Ingredient::NoFlags, 35},
             {Ingredient::BareGEPs, 25},
             {Ingredient::Unaligned, 70},
             {Ingredient::SharedBase, 55},
             {Ingredient::Global, 20},
             {Ingredient::TypeTags, 90},
             {Ingredient::Scopes, 75},
             {Ingredient::NarrowAddressSpace, 8}});
  if (Rng.oneIn(2))
    B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 16}));
  Value *Base = base(B);
  const int64_t Factor = Rng.pick({1, 1, 2, 3, 3, 5, 6, 7, 12, -3});
  auto Body = [&] {
    SmallVector<Value *> Places;
    for (int Left = Rng.pick({2, 2, 3}); Left > 0; --Left) {
      Places.push_back(place(B, Rng.oneIn(3) ? base(B) : Base, Factor));
      access(B, Places.back(), Left == 1 || !Rng.oneIn(3));
    }
    if (Rng.oneIn(2))
      extras(B);
    load(B, Places.front(), accessType(B));
  };
  if (B.wants(Ingredient::Loop))
    countedLoop(B, Body);
  else
    Body();
  for (GlobalVariable &G : M.globals())
    if (Rng.oneIn(2))
      G.setLinkage(GlobalValue::InternalLinkage);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
