// Structs and arrays that are loaded, built, merged and stored as whole values.
// A pass that splits one must know where each member lies, and how it is
// aligned.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Type *memberType(Builder &B) {
  switch (B.Rng.below(6)) {
  case 0:
    return FixedVectorType::get(B.getInt32Ty(), B.Rng.pick({2, 4}));
  case 1:
    // In a vector these are packed, and in an array they are not.
    return B.getIntNTy(B.Rng.pick({1, 7, 15, 24}));
  case 2:
    return B.getInt8Ty();
  default:
    return anyType(B);
  }
}

static Type *aggregateType(Builder &B) {
  if (B.Rng.oneIn(2))
    return ArrayType::get(memberType(B), B.Rng.between(1, 3));
  SmallVector<Type *, 3> Members(B.Rng.between(2, 3));
  for (Type *&Member : Members)
    Member = memberType(B);
  return StructType::get(B.getContext(), Members, B.Rng.oneIn(5));
}

static unsigned memberCount(const Type *Ty) {
  return Ty->isArrayTy() ? Ty->getArrayNumElements()
                         : Ty->getStructNumElements();
}

/// A value whose members are all set: one by one, or from a vector's lanes.
static Value *assemble(Builder &B, Type *Ty) {
  Value *Lanes = nullptr;
  if (Type *Lane = Ty->getContainedType(0);
      Ty->isArrayTy() && !Lane->isVectorTy() && !Lane->isPointerTy() &&
      B.Rng.oneIn(2))
    Lanes = B.parameter(FixedVectorType::get(Lane, memberCount(Ty)), "vec");
  Value *Whole = PoisonValue::get(Ty);
  for (const unsigned I : seq(memberCount(Ty)))
    Whole = B.CreateInsertValue(
        Whole,
        Lanes ? B.CreateExtractElement(Lanes, I, "lane")
              : data(B, ExtractValueInst::getIndexedType(Ty, I)),
        I, "whole");
  return Whole;
}

void buildAggregates(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::BigEndian, 12},
             {Ingredient::ComparedArms, 0},
             {Ingredient::IdleArm, 0},
             {Ingredient::NoAlias, 65},
             {Ingredient::MemoryCall, 40},
             {Ingredient::MixedWidths, 100}});
  Type *Ty = aggregateType(B);
  const uint64_t Size = B.layout().getTypeAllocSize(Ty);
  const Align Known = B.wants(Ingredient::Unaligned)
                          ? Align(1)
                          : B.layout().getABITypeAlign(Ty);
  SmallVector<Value *, 3> Objects = {B.addParameter(B.PtrTy, "a"),
                                     B.addParameter(B.PtrTy, "b")};
  if (Rng.oneIn(2)) {
    Objects.push_back(stackObject(B, Ty, "local"));
    B.CreateMemSet(Objects.back(), B.getInt8(0), Size, MaybeAlign());
  }
  auto Member = [&] { return Rng.below(memberCount(Ty)); };
  auto Interfere = [&](Value *Object) {
    const unsigned I = Member();
    if (B.wants(Ingredient::MemoryCall))
      return bufferCall(B, Object, Size, !Rng.oneIn(3));
    Type *Part = ExtractValueInst::getIndexedType(Ty, I);
    Value *Ptr = B.CreateConstInBoundsGEP2_32(Ty, Object, 0, I, "p");
    if (Rng.oneIn(2))
      B.CreateAlignedStore(data(B, Part), Ptr, Align(1));
    else
      output(B, B.CreateAlignedLoad(Part, Ptr, Align(1), "v"));
  };
  for (int64_t Left = Rng.between(1, 2); Left > 0; --Left) {
    Value *From = Rng.pick(Objects);
    auto Load = [&](unsigned N) -> Value * {
      return B.CreateAlignedLoad(Ty, N ? Rng.pick(Objects) : From, Known,
                                 "whole");
    };
    Value *Whole = Rng.oneIn(4)   ? assemble(B, Ty)
                   : Rng.oneIn(6) ? fork(B, Load)
                                  : Load(0);
    if (Rng.oneIn(2))
      Interfere(Rng.oneIn(2) ? From : Rng.pick(Objects));
    if (const unsigned I = Member(); Rng.oneIn(3)) {
      output(B, B.CreateExtractValue(Whole, I, "v"));
      continue;
    } else if (Rng.oneIn(5)) {
      Whole = B.CreateInsertValue(
          Whole, data(B, ExtractValueInst::getIndexedType(Ty, I)), I, "whole");
    }
    Value *To = Rng.pick(Objects);
    B.CreateAlignedStore(Whole, To, Known);
    if (Rng.oneIn(2))
      Interfere(To);
  }
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
