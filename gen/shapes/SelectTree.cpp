// A few accesses whose addresses are adjacent, or only look so. Each address is
// a tree of selects, and all the trees have the same form.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// One address for each access.
using Row = SmallVector<Value *, 4>;

/// A sum that mostly has the flag which lets an extension go through it.
static Value *add(Builder &B, Value *X, Value *Y, bool Signed) {
  if (B.Rng.oneIn(8))
    return withFlags(B, B.CreateAdd(X, Y, "idx"));
  return B.CreateAdd(X, Y, "idx", /*HasNUW=*/!Signed, /*HasNSW=*/Signed);
}

static Row leaves(Builder &B, unsigned Count) {
  Value *Base = base(B);
  Value *X = arithmetic(B, indexSeed(B));
  Value *Y = B.Rng.oneIn(4) ? B.parameter(X->getType(), "k") : nullptr;
  const bool Signed = !B.wants(Ingredient::ZeroExtend);
  auto Element = [&](Value *Index) {
    Index = B.CreateIntCast(Index, B.indexType(), Signed, "ext");
    return element(B, Base, Index);
  };
  const bool Constant = B.Rng.oneIn(3);
  if (Constant)
    Base = Element(X);
  Row Addresses;
  int64_t Offset = B.Rng.pick({0, 0, 0, 1, -1, -2});
  for (; Addresses.size() < Count; Offset += B.Rng.oneIn(24) ? 2 : 1) {
    if (Constant) {
      Addresses.push_back(Element(integer(B.indexType(), Offset)));
      continue;
    }
    Value *Sum = Offset ? add(B, X, integer(X->getType(), Offset), Signed) : X;
    Addresses.push_back(Element(Y ? add(B, Y, Sum, Signed) : Sum));
  }
  return Addresses;
}

static Row tree(Builder &B, unsigned Count, unsigned Depth) {
  if (Depth == 0)
    return leaves(B, Count);
  Row Left = tree(B, Count, Depth - 1);
  Row Right = tree(B, Count, B.Rng.below(Depth));
  Value *Condition = condition(B);
  for (auto [First, Second] : zip(Left, Right)) {
    if (B.wants(Ingredient::MirroredFork))
      std::swap(First, Second);
    if (&First != Left.begin() && B.Rng.oneIn(24))
      Condition = condition(B);
    First = B.CreateSelect(Condition, First, Second, "fork");
  }
  return Left;
}

void buildSelectTree(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowIndex, 60},
             {Ingredient::Scale, 60},
             {Ingredient::ConstantOffset, 15},
             {Ingredient::MirroredFork, 8},
             {Ingredient::MixedWidths, 6},
             {Ingredient::ByteOffset, 5},
             {Ingredient::AggregateIndex, 3},
             {Ingredient::PaddedType, 2},
             {Ingredient::Unaligned, 10},
             {Ingredient::MixedAlignments, 0},
             {Ingredient::NoFlags, 12},
             {Ingredient::Alloca, 0},
             {Ingredient::MemIntrinsic, 2},
             {Ingredient::Masked, 0}});
  if (!Rng.oneIn(5))
    retarget(B, "amdgcn-amd-amdhsa", /*AddressSpace=*/1);
  // A GPU merges narrow accesses only where they are aligned like wide ones.
  if (B.ElementTy->isIntegerTy() && Rng.oneIn(2))
    B.ElementTy = B.getInt32Ty();
  const unsigned Depth = Rng.pick({0, 1, 1, 1, 2});
  Row Addresses = tree(B, Depth == 2 ? 2 : Rng.pick({2, 2, 3, 4}), Depth);
  if (Rng.oneIn(3))
    std::swap(Addresses.front(), Addresses.back());
  const bool Write = Rng.oneIn(3);
  for (Value *Ptr : Addresses) {
    access(B, Ptr, Write);
    // Merged accesses have to move across this one.
    if (Rng.oneIn(6))
      access(B, address(B), !Write);
    if (Rng.oneIn(4) && B.wants(Ingredient::PureCall))
      opaqueCall(B, /*UseMemory=*/false);
  }
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
