// What holds of one value and not of its twin, and indices that go astray.

#include "gen/edge/Edge.h"
#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool factOnOneTwin(Builder &B, const Site &) {
  auto *Load = cast_or_null<LoadInst>(B.pickInstruction(
      [](Instruction &I) { return isa<LoadInst>(I) && isAccess(I); }));
  if (!Load || B.Rng.oneIn(3))
    return B.Rng.oneIn(3) ? realignAccess(B) : changeFlags(B);
  MDNode *Empty = MDNode::get(B.getContext(), {});
  if (B.Rng.oneIn(8)) {
    Load->setMetadata(LLVMContext::MD_invariant_load, Empty);
    return true;
  }
  addLoadFact(B, *Load);
  // Beside it, what was poison is UB.
  if (B.Rng.oneIn(3))
    Load->setMetadata(LLVMContext::MD_noundef, Empty);
  return true;
}

bool flagsOnIdleTwin(Builder &B, const Site &S) {
  auto *Address = dyn_cast<GetElementPtrInst>(S.Ptr);
  if (!Address)
    return false;
  // Of two that are alike, a pass keeps the first.
  if (!B.Rng.oneIn(4))
    B.moveTo(Address);
  twin(B, Address);
  // The twin may be poison only where the address itself is not.
  if (B.Rng.oneIn(2))
    for (Value *V : {S.Ptr, Address->getOperand(Address->getNumIndices())})
      if (auto *I = dyn_cast<Instruction>(V))
        I->dropPoisonGeneratingFlags();
  return true;
}

/// An address that is never accessed may be null, poison, or outside its
/// object.
bool addressAsValue(Builder &B, const Site &S) {
  Value *V = S.Ptr;
  if (B.Rng.oneIn(2))
    V = element(B, V, B.parameter(B.indexType(), "k"));
  if (!B.Rng.oneIn(3)) {
    Value *Other = B.pickAvailable(
        [&](Value *Each) { return Each != V && Each->getType() == B.PtrTy; });
    if (!Other || B.Rng.oneIn(2))
      Other = Constant::getNullValue(B.PtrTy);
    V = B.CreateZExt(compare(B, V, Other), B.getInt8Ty(), "conv");
  }
  Argument *Sink = B.addParameter(B.PtrTy, "sink");
  B.addAttribute(Sink, Attribute::get(B.getContext(), Attribute::NoAlias));
  B.CreateAlignedStore(V, Sink, Align(1));
  return true;
}

bool tagOnOneTwin(Builder &B, const Site &) {
  Instruction *Access = B.pickInstruction(
      [](Instruction &I) { return isAccess(I) || isa<MemIntrinsic>(I); });
  if (!Access)
    return false;
  if (Access->getAAMetadata()) {
    if (B.Rng.oneIn(2))
      Access->setAAMetadata(AAMDNodes());
    else
      tagType(*Access, B.Rng.below(3));
    return true;
  }
  // A tag means nothing until others have one too.
  B.Weights = Policy();
  B.Weights.setRate(B.Rng.pick({Ingredient::TypeTags, Ingredient::Scopes}),
                    100);
  return addPromises(B);
}

/// The index of a GEP near the site, with the cursor in front of it.
static Use *pickIndex(Builder &B) {
  Instruction *GEP = B.pickInstruction(isIndexedGEP);
  if (!GEP)
    return nullptr;
  B.moveTo(GEP);
  return &GEP->getOperandUse(1);
}

bool poisonInIdleArm(Builder &B, const Site &) {
  Use *Index = pickIndex(B);
  if (!Index)
    return false;
  Value *Old = *Index;
  Type *Ty = Old->getType();
  Value *Doubtful = B.beforeLoop([&] {
    Value *Unknown = B.addParameter(Ty, "k");
    return B.Rng.oneIn(2)
               ? B.CreateLShr(integer(Ty, 64), Unknown, "overflow")
               : B.CreateNSWAdd(Unknown, extremeConstant(B, Ty), "overflow");
  });
  const unsigned Own = B.Rng.below(2);
  Index->set(fork(B, [&](unsigned N) {
    return N == Own ? Old : B.CreateAdd(Old, Doubtful, "far");
  }));
  return true;
}

bool changeTheIndex(Builder &B, const Site &) {
  Use *Index = pickIndex(B);
  if (!Index)
    return false;
  Value *V = *Index;
  Type *Ty = V->getType();
  switch (B.Rng.below(5)) {
  case 0:
    V = withFlags(B, B.CreateNeg(V, "back"));
    break;
  case 1:
    V = withFlags(B, B.CreateMul(V, B.parameter(Ty, "stride"), "idx"));
    break;
  case 2:
    V = withFlags(B, B.CreateAdd(V, B.parameter(Ty, "k"), "idx"));
    break;
  case 3:
    V = B.CreateMul(V, extremeConstant(B, Ty), "idx");
    break;
  default:
    V = resize(B, V, narrowType(B));
    V = withFlags(B, B.CreateAdd(V, smallConstant(B, V->getType()), "idx"));
    V = B.CreateIntCast(V, Ty, B.Rng.oneIn(2), "ext");
  }
  Index->set(V);
  return true;
}

bool mutateNearby(Builder &B, const Site &) {
  return mutateOnce(B, /*Shrink=*/false);
}

bool promiseNoWrap(Builder &B, const Site &) {
  bool Changed = false;
  for (Instruction &I : instructions(B.function()))
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
      Changed |= !GEP->isInBounds();
      GEP->setIsInBounds(true);
    } else if (isa<OverflowingBinaryOperator>(I)) {
      Changed |= !I.hasNoSignedWrap();
      I.setHasNoSignedWrap();
    }
  return Changed;
}

bool addATwin(Builder &B, const Site &) {
  return B.Rng.oneIn(2) ? duplicateAccess(B) : makeRedundant(B);
}

} // namespace ptrfuzz::gen
