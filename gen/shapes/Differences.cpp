// Distances between two addresses in one object, as C computes them. They are
// results, or they become indices again.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *nearby(Builder &B, Value *Ptr) {
  if (B.Rng.oneIn(2))
    return neighbour(B, Ptr);
  Value *Bytes = B.Rng.oneIn(2)
                     ? smallConstant(B, B.indexType())
                     : B.CreateAnd(B.parameter(B.indexType(), "k"), 15, "idx");
  return plusBytes(B, Ptr, Bytes);
}

/// \p Bytes in elements. Only `exact` says that nothing is left over.
static Value *inElements(Builder &B, Value *Bytes) {
  const uint64_t Size = B.layout().getTypeAllocSize(B.ElementTy);
  const bool Exact = B.Rng.oneIn(3);
  const bool Signed = !B.Rng.oneIn(4);
  if (isPowerOf2_64(Size) && B.Rng.oneIn(2))
    return Signed ? B.CreateAShr(Bytes, Log2_64(Size), "idx", Exact)
                  : B.CreateLShr(Bytes, Log2_64(Size), "idx", Exact);
  Value *Divisor = integer(Bytes->getType(), Size);
  return Signed ? B.CreateSDiv(Bytes, Divisor, "idx", Exact)
                : B.CreateUDiv(Bytes, Divisor, "idx", Exact);
}

void buildDifferences(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 10},
             {Ingredient::Pointer32, 10},
             {Ingredient::Global, 30},
             {Ingredient::Alloca, 0},
             {Ingredient::Heap, 0},
             {Ingredient::Unaligned, 100}});
  SmallVector<Value *> Addresses = {base(B)};
  for (int64_t Left = Rng.between(1, 2); Left > 0; --Left) {
    auto Near = [&](unsigned) { return nearby(B, Rng.pick(Addresses)); };
    Value *From = Rng.oneIn(3) ? Near(0) : Rng.pick(Addresses);
    Value *To = Rng.oneIn(6) ? fork(B, Near) : Near(0);
    append_values(Addresses, From, To);
    const unsigned Bits = B.layout().getPointerTypeSizeInBits(B.PtrTy);
    Type *Ty = B.getIntNTy(Rng.pick({Bits, Bits, Bits, Bits / 2, Bits * 2}));
    Value *High = B.CreatePtrToInt(To, Ty, "bits");
    Value *Distance = withFlags(
        B, B.CreateSub(High, B.CreatePtrToInt(From, Ty, "bits"), "gap"));
    const bool InBytes = Rng.oneIn(3);
    if (!InBytes)
      Distance = inElements(B, Distance);
    if (Rng.oneIn(3)) {
      output(B, Distance);
      continue;
    }
    Value *Start = Rng.oneIn(4) ? Rng.pick(Addresses) : From;
    Distance = B.CreateSExtOrTrunc(Distance, B.indexType(), "idx");
    Addresses.push_back(InBytes ? plusBytes(B, Start, Distance)
                                : element(B, Start, Distance));
    access(B, Addresses.back(), Rng.oneIn(2));
  }
  access(B, Rng.pick(Addresses), /*Write=*/false);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
