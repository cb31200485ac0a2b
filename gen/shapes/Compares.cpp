// Comparisons of addresses, and of what lies at them.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// \p Ptr moved by an offset, with flags that are drawn for it alone.
static Value *offsetFrom(Builder &B, Value *Ptr,
                         SmallVectorImpl<Value *> &Offsets) {
  Random &Rng = B.Rng;
  Type *Ty = B.indexType();
  if (Offsets.empty() || Rng.oneIn(2))
    Offsets.push_back(Rng.oneIn(2) ? index(B)
                      : B.wants(Ingredient::ExtremeConstant)
                          ? extremeConstant(B, Ty)
                          : smallConstant(B, Ty));
  Value *Offset = Rng.pick(Offsets);
  if (!B.isAvailable(Offset))
    Offset = smallConstant(B, Ty);
  using Flags = GEPNoWrapFlags;
  return B.CreateGEP(
      B.ElementTy, Ptr, Offset, "p",
      Rng.pick({Flags::none(), Flags::inBounds(), Flags::inBounds(),
                Flags::noUnsignedWrap(), Flags::noUnsignedSignedWrap(),
                Flags::inBounds() | Flags::noUnsignedWrap()}));
}

void buildPointerCompares(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::ExtremeConstant, 45}, {Ingredient::Gather, 0}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 32}));
  Value *Base = base(B);
  Value *End = B.addParameter(B.PtrTy, "end");
  SmallVector<Value *> Offsets;
  auto Compare = [&](bool OfIndex) {
    const auto Predicate =
        Rng.pick({CmpInst::ICMP_ULT, CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
                  CmpInst::ICMP_UGT, CmpInst::ICMP_UGE, CmpInst::ICMP_EQ});
    if (OfIndex) {
      Value *Index = B.parameter(B.indexType(), "k");
      return B.CreateICmp(Rng.oneIn(2) ? CmpInst::ICMP_SGE : Predicate, Index,
                          integer(B.indexType(), Rng.pick({0, 0, 4})), "cmp");
    }
    Value *Left = offsetFrom(B, Base, Offsets);
    if (Rng.oneIn(4))
      Left = offsetFrom(B, Left, Offsets);
    Value *Right =
        Rng.oneIn(4) ? offsetFrom(B, Base, Offsets) : Rng.pick({Base, End});
    return B.CreateICmp(Predicate, Left, Right, "cmp");
  };
  auto Conclude = [&] {
    if (Rng.oneIn(3))
      access(B, offsetFrom(B, Base, Offsets), Rng.oneIn(3));
    for (int64_t Left = Rng.between(1, 2); Left > 0; --Left)
      output(B, B.CreateZExt(Compare(/*OfIndex=*/false), B.getInt8Ty(), "bit"));
  };
  auto Body = [&] {
    if (Rng.oneIn(3)) {
      for (Instruction *Path : branch(B))
        B.at(Path, Conclude);
      return;
    }
    guard(B, Compare(Rng.oneIn(4)), [&] {
      Rng.oneIn(2) ? guard(B, Compare(Rng.oneIn(2)), Conclude) : Conclude();
    });
  };
  if (Rng.oneIn(5))
    countedLoop(B, Body);
  else
    Body();
  addPromises(B);
  observeLoads(B);
  B.finish();
}

void buildFieldCompares(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::Dereferenceable, 0},
             {Ingredient::NarrowAddressSpace, 0},
             {Ingredient::LateUse, 0}});
  Type *Ty = B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 16, 32, 32, 64, 12}));
  // Fields that are no whole bytes may also share one.
  const int64_t Width = (Ty->getIntegerBitWidth() + Rng.pick({0, 7})) / 8;
  const int64_t Count = Rng.between(2, 4);
  std::array<Value *, 2> Records{};
  for (Value *&Record : Records) {
    Argument *Ptr = B.addParameter(B.PtrTy, "record");
    // The comparison of a whole record also reads the fields behind a
    // difference.
    B.addAttribute(Ptr, Attribute::getWithDereferenceableBytes(
                            B.getContext(),
                            (Width * (Count + Rng.below(3))) - Rng.oneIn(12)));
    Record = Ptr;
  }
  const bool Backwards = Rng.oneIn(4);
  B.split("end");
  BasicBlock *End = B.GetInsertBlock();
  PHINode *Equal = PHINode::Create(B.getInt1Ty(), Count, "equal", End->begin());
  B.at(End->getSinglePredecessor()->getTerminator(), [&] {
    for (const int64_t Turn : seq(Count)) {
      std::array<Value *, 2> Fields{};
      for (auto [Field, Record] : zip(Fields, Records)) {
        const int64_t Place =
            (Backwards ? Count - 1 - Turn : Turn) + Rng.oneIn(16);
        if (Rng.oneIn(Turn ? 30 : 6))
          Rng.oneIn(3) ? extras(B) : access(B, address(B), /*Write=*/true);
        Field =
            load(B,
                 withFlags(B, B.CreatePtrAdd(
                                  Record, integer(B.indexType(), Place * Width),
                                  "p")),
                 Ty);
      }
      Value *Same = B.CreateICmpEQ(Fields[0], Fields[1], "same");
      if (Turn == Count - 1)
        return Equal->addIncoming(Same, B.GetInsertBlock());
      Instruction *Head = B.split("next");
      Equal->addIncoming(B.getFalse(), Head->getParent());
      ReplaceInstWithInst(Head,
                          BranchInst::Create(B.GetInsertBlock(), End, Same));
      B.edgesChanged();
    }
  });
  output(B, B.CreateZExt(Equal, B.getInt8Ty(), "bit"));
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
