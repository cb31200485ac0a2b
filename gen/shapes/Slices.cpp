// A local whose bytes are accessed in overlapping slices of many types. A pass
// that keeps it in registers has to convert between those.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Type *sliceType(Builder &B) {
  switch (B.Rng.below(8)) {
  case 0:
    return anyType(B);
  case 1: {
    Type *Lane = B.getIntNTy(B.Rng.pick({1, 4, 24}));
    return FixedVectorType::get(Lane, Lane->isIntegerTy(1) ? 8 : 2);
  }
  case 2:
  case 3: {
    Type *Lane =
        B.Rng.oneIn(4) ? B.getFloatTy() : B.getIntNTy(B.Rng.pick({8, 16, 32}));
    return FixedVectorType::get(Lane, B.Rng.between(1, 4));
  }
  case 4:
    return B.ElementTy;
  default:
    return B.getIntNTy(B.Rng.pick({8, 16, 24, 32, 64}));
  }
}

/// Where \p Size of its \p Room bytes fit, mostly at a multiple of the size.
static Value *slice(Builder &B, Value *Local, uint64_t Room, uint64_t Size) {
  auto Anywhere = [&](unsigned) -> Value * {
    const uint64_t Offset = B.Rng.oneIn(4) ? B.Rng.below(Room - Size + 1)
                                           : Size * B.Rng.below(Room / Size);
    return Offset ? plusBytes(B, Local, integer(B.indexType(), Offset)) : Local;
  };
  return B.Rng.oneIn(7) ? fork(B, Anywhere) : Anywhere(0);
}

static void accessSlice(Builder &B, Value *Local, uint64_t Room, bool Write) {
  Type *Ty = sliceType(B);
  uint64_t Size = B.layout().getTypeStoreSize(Ty);
  if (Size <= Room && !B.Rng.oneIn(4)) {
    Value *Ptr = slice(B, Local, Room, Size);
    if (Write)
      store(B, Ptr, Ty);
    else
      output(B, load(B, Ptr, Ty));
    return;
  }
  Size = B.Rng.oneIn(3) ? Room : B.Rng.between(1, Room);
  Value *Ptr = slice(B, Local, Room, Size);
  if (Write && B.Rng.oneIn(3)) {
    B.CreateMemSet(Ptr, data(B, B.getInt8Ty()), Size, MaybeAlign());
    return;
  }
  Value *Other =
      B.Rng.oneIn(4) ? slice(B, Local, Room, Size) : B.parameter(B.PtrTy, "a");
  B.CreateMemMove(Write ? Ptr : Other, MaybeAlign(), Write ? Other : Ptr,
                  MaybeAlign(), Size);
}

void buildSlices(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::BigEndian, 14},
             {Ingredient::PaddedType, 25},
             {Ingredient::MixedWidths, 100},
             {Ingredient::Unaligned, 100}});
  Type *Ty = sliceType(B);
  if (Rng.oneIn(3))
    Ty = StructType::get(M.getContext(), {Ty, sliceType(B)}, Rng.oneIn(4));
  else if (Rng.oneIn(2))
    Ty = ArrayType::get(Ty, Rng.between(2, 4));
  const uint64_t Room = B.layout().getTypeAllocSize(Ty);
  Value *Local = stackObject(B, Ty, "local");
  if (Rng.oneIn(2))
    B.CreateMemSet(Local, B.getInt8(Rng.below(2)), Room, MaybeAlign());
  else
    B.CreateMemCpy(Local, MaybeAlign(), B.addParameter(B.PtrTy, "in"),
                   MaybeAlign(), Room);
  for (int64_t Left = Rng.between(2, 4); Left > 0; --Left) {
    const bool Write = Left > 1 && !Rng.oneIn(3);
    maybeGuard(B, [&] { accessSlice(B, Local, Room, Write); });
  }
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
