// Straight code for a vectorizer or a back end to widen, or to narrow.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Addresses from one base that are adjacent, strided, shuffled or far apart.
static SmallVector<Value *, 4> row(Builder &B, unsigned Count) {
  Random &Rng = B.Rng;
  Value *Start = freshAddress(B);
  const int64_t Stride = Rng.pick({1, 1, 1, 1, 1, -1, 2, 3});
  Value *Unknown = B.wants(Ingredient::SymbolicStride)
                       ? B.parameter(B.indexType(), "stride")
                       : nullptr;
  SmallVector<Value *, 4> Addresses;
  for (const int64_t Lane : seq<int64_t>(Count)) {
    int64_t Place = (Lane * Stride) + Rng.oneIn(16);
    // A distance that is kept in too few bits seems to be that of a neighbour.
    if (B.wants(Ingredient::HugeStride))
      Place += int64_t{1} << Rng.pick({8, 16, 29, 30, 31, 32});
    Value *Index = integer(B.indexType(), Place);
    if (Unknown)
      Index = withFlags(B, B.CreateMul(Unknown, Index, "idx"));
    Addresses.push_back(Place ? element(B, Start, Index) : Start);
  }
  if (Rng.oneIn(6))
    std::swap(Addresses.front(), Addresses.back());
  return Addresses;
}

void buildLanes(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NoAlias, 75},
             {Ingredient::SharedBase, 25},
             {Ingredient::HugeStride, 8},
             {Ingredient::SymbolicStride, 6},
             {Ingredient::ByteOffset, 4},
             {Ingredient::AggregateIndex, 2},
             {Ingredient::MixedWidths, 4},
             {Ingredient::Alloca, 5},
             {Ingredient::Dereferenceable, 35},
             {Ingredient::VectorType, 0}});
  if (!Rng.oneIn(3))
    chooseVectorTarget(B);
  const unsigned Count = Rng.pick({2, 2, 3, 4, 4});
  const SmallVector<Value *, 4> From = row(B, Count);
  const SmallVector<Value *, 4> To = row(B, Count);
  const bool LoadsFirst = Rng.oneIn(2);
  SmallVector<Value *, 4> Values;
  auto Store = [&](unsigned Lane) {
    Value *V = Values[Lane];
    if (V->getType()->isIntegerTy() && !B.wants(Ingredient::PlainCopy))
      V = withFlags(B, B.CreateAdd(V, smallConstant(B, V->getType()), "w"));
    storeValue(B, To[Lane], V);
  };
  for (const unsigned Lane : seq(Count)) {
    Values.push_back(load(B, From[Lane], B.ElementTy));
    if (Rng.oneIn(8))
      Rng.oneIn(2) ? extras(B) : access(B, address(B), Rng.oneIn(2));
    if (!LoadsFirst)
      Store(Lane);
  }
  for (const unsigned Lane : seq(LoadsFirst ? Count : 0))
    Store(Lane);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

/// Changes or reads some bits in the middle of an integer.
static void bitField(Builder &B, Value *Ptr) {
  Random &Rng = B.Rng;
  const unsigned Bits = Rng.pick({16, 24, 32, 40, 48, 56, 64, 64, 96});
  const unsigned Low = Rng.oneIn(3) ? Rng.below(Bits) : 8 * Rng.below(Bits / 8);
  const unsigned High =
      std::min<unsigned>(Bits, Low + Rng.pick({1, 8, 9, 16, 17, 24, 32}));
  const APInt Mask = APInt::getBitsSet(Bits, Low, High);
  Type *Ty = B.getIntNTy(Bits);
  Value *Whole = load(B, Ptr, Ty);
  if (Rng.oneIn(4))
    access(B, address(B), /*Write=*/true);
  switch (Rng.below(5)) {
  case 0:
    return output(B, B.CreateTrunc(B.CreateLShr(Whole, Low, "high"),
                                   B.getIntNTy(PowerOf2Ceil(High - Low) < Bits
                                                   ? PowerOf2Ceil(High - Low)
                                                   : 8),
                                   "piece"));
  case 1:
    Whole = B.CreateAnd(Whole, ~Mask, "kept");
    if (Rng.oneIn(2))
      Whole =
          B.CreateOr(Whole,
                     B.CreateAnd(B.CreateShl(B.parameter(Ty, "x"), Low, "high"),
                                 Mask, "piece"),
                     "w");
    break;
  default:
    Whole = B.CreateBinOp(Rng.pick({Instruction::Or, Instruction::Xor}), Whole,
                          B.getInt(Mask), "w");
  }
  storeValue(B, Ptr, Whole);
}

/// Replaces one lane of a vector, and reads another that it had.
static void laneUpdate(Builder &B) {
  Random &Rng = B.Rng;
  const unsigned Lanes = Rng.pick({2, 2, 4});
  Type *Ty = FixedVectorType::get(B.ElementTy, Lanes);
  const Align Whole = B.layout().getABITypeAlign(Ty);
  Value *Ptr = B.addParameter(B.PtrTy, "a");
  if (Rng.oneIn(2)) {
    auto *G = new GlobalVariable(
        B.module(), Ty, false, GlobalValue::ExternalLinkage,
        Constant::getAllOnesValue(Ty), "g", nullptr,
        GlobalValue::NotThreadLocal, B.PtrTy->getAddressSpace());
    G->setAlignment(Whole);
    Ptr = G;
  }
  Argument *Unknown = B.addParameter(
      Rng.oneIn(3) ? B.getIntNTy(Log2_32(Lanes) + Rng.below(2)) : B.indexType(),
      "k");
  if (!Rng.oneIn(3))
    B.addAttribute(Unknown, Attribute::get(B.getContext(), Attribute::NoUndef));
  Value *Lane = B.CreateAnd(Unknown, Lanes - 1, "idx");
  Value *Old = B.CreateAlignedLoad(Ty, Ptr, Whole, "v");
  Value *Kept = Rng.oneIn(3)
                    ? nullptr
                    : B.CreateExtractElement(Old, Rng.below(Lanes), "lane");
  B.CreateAlignedStore(
      B.CreateInsertElement(Old, B.parameter(B.ElementTy, "x"), Lane, "vec"),
      Ptr, Whole);
  if (!Kept)
    return;
  // A scheduler moves a load towards a slow instruction that needs it.
  if (Rng.oneIn(2))
    Kept = B.CreateUDiv(integer(B.ElementTy, -1), Kept, "w");
  output(B, Kept);
}

/// Stores of constants or copies to neighbours, some of which overlap.
static void storesInARow(Builder &B) {
  const bool Copies = B.Rng.oneIn(3);
  const unsigned Count = B.Rng.between(2, 4);
  const SmallVector<Value *, 4> From =
      Copies ? row(B, Count) : SmallVector<Value *, 4>();
  for (const auto [Lane, To] : enumerate(row(B, Count))) {
    Type *Ty = accessType(B);
    Copies ? storeValue(B, To, load(B, From[Lane], Ty)) : store(B, To, Ty);
    if (B.Rng.oneIn(4))
      access(B, address(B), B.Rng.oneIn(3));
  }
}

void buildNarrowing(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::Unaligned, 70},
             {Ingredient::HugeStride, 0},
             {Ingredient::SymbolicStride, 0},
             {Ingredient::MixedWidths, 15},
             {Ingredient::Masked, 0},
             {Ingredient::Alloca, 5}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 16, 32, 32}));
  for (int64_t Left = Rng.between(1, 2); Left > 0; --Left) {
    const uint64_t Kind = Rng.below(3);
    Kind == 0   ? bitField(B, address(B))
    : Kind == 1 ? laneUpdate(B)
                : storesInARow(B);
  }
  if (Rng.oneIn(2))
    access(B, address(B), /*Write=*/false);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
