// The conditions of forks, guards and exits.

#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

Value *compare(Builder &B, Value *Left, Value *Right) {
  const auto Predicate =
      B.Rng.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::ICMP_ULT,
                  CmpInst::ICMP_UGT, CmpInst::ICMP_SLT, CmpInst::ICMP_SGE});
  return B.CreateICmp(Predicate, Left, Right, "cmp");
}

Value *loadedCondition(Builder &B) {
  Value *V = B.pickAvailable(
      [](Value *V) { return isa<LoadInst>(V) && V->getType()->isIntegerTy(); });
  if (!V) {
    Value *Ptr = freshAddress(B);
    V = load(B, Ptr, B.ElementTy->isIntegerTy() ? B.ElementTy : B.getInt8Ty());
  }
  return compare(B, V, integer(V->getType(), B.Rng.between(1, 20)));
}

static Value *pointerCondition(Builder &B) {
  Value *Left =
      B.pickAvailable([&](Value *V) { return V->getType() == B.PtrTy; });
  if (!Left)
    Left = base(B);
  Value *Right = B.pickAvailable(
      [&](Value *V) { return V != Left && V->getType() == B.PtrTy; });
  if (B.Rng.oneIn(4))
    Right = Constant::getNullValue(B.PtrTy);
  else if (!Right || B.Rng.oneIn(3))
    Right = base(B);
  const auto Predicate = B.Rng.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_EQ,
                                     CmpInst::ICMP_NE, CmpInst::ICMP_ULT});
  return B.CreateICmp(Predicate, Left, Right, "same");
}

static Value *flippingCondition(Builder &B, Value *Counter) {
  if (!B.Rng.oneIn(3))
    return B.CreateTrunc(Counter, B.getInt1Ty(), "odd");
  return carry(B, B.getInt1(B.Rng.oneIn(2)), "flip",
               [&](Value *Flip) { return B.CreateNot(Flip, "flip.next"); });
}

Value *condition(Builder &B) {
  if (B.wants(Ingredient::SharedCondition))
    if (Value *Old = B.pickAvailable(
            [](Value *V) { return V->getType()->isIntegerTy(1); }))
      return Old;
  if (B.wants(Ingredient::ConstantCondition))
    return B.getInt1(B.Rng.oneIn(2));
  if (B.wants(Ingredient::PointerCompare))
    return pointerCondition(B);
  if (B.wants(Ingredient::LoadedCondition))
    return loadedCondition(B);

  if (Value *Counter = counterOf(B.loop())) {
    if (B.wants(Ingredient::FlippingCondition))
      return flippingCondition(B, Counter);
    Type *Ty = Counter->getType();
    if (B.Rng.oneIn(5))
      return compare(B, Counter, integer(Ty, B.Rng.between(1, 3)));
    // With an offset as its limit, a guard can keep an index in range.
    if (!B.Rng.oneIn(4))
      return compare(B, Counter, B.parameter(Ty, B.Rng.pick({"lim", "k"})));
  } else if (B.Rng.oneIn(4)) {
    Value *Unknown = B.parameter(B.indexType(), "k");
    return compare(B, Unknown, integer(B.indexType(), B.Rng.between(0, 3)));
  }
  return B.addParameter(B.getInt1Ty(), "cond");
}

Value *rangeTest(Builder &B, Value *Ptr) {
  const auto *GEP = dyn_cast<GetElementPtrInst>(Ptr);
  if (!GEP || !isIndexedGEP(*GEP) || isa<Constant>(GEP->getOperand(1)))
    return condition(B);
  Value *Index = GEP->getOperand(1);
  Type *Ty = Index->getType();
  if (B.Rng.oneIn(2))
    return B.CreateICmpSGE(Index, integer(Ty, 0), "inside");
  return B.CreateICmpULT(Index,
                         B.Rng.oneIn(2) ? B.parameter(Ty, "lim")
                                        : static_cast<Value *>(integer(Ty, 64)),
                         "inside");
}

void underEquality(Builder &B, Value *Ptr, Action Body) {
  const bool Loaded = B.Rng.oneIn(2);
  // Equal addresses need not reach the same object, least of all outside it.
  Value *Shift =
      !Loaded && B.Rng.oneIn(2) ? B.parameter(B.indexType(), "k") : nullptr;
  Value *Left = Ptr;
  if (Loaded)
    Left = load(B, Ptr, B.Rng.oneIn(3) ? accessType(B) : B.PtrTy);
  else if (Shift)
    Left = B.CreatePtrAdd(Ptr, B.CreateNeg(Shift, "neg"), "away");
  Type *Ty = Left->getType();
  if (!Ty->isIntOrPtrTy())
    return Body();
  Value *Right = B.pickAvailable(
      [&](Value *V) { return V->getType() == Ty && V != Left && V != Ptr; });
  if (!Right || B.Rng.oneIn(4))
    Right = Constant::getNullValue(Ty);
  Value *Same = B.CreateICmpEQ(Left, Right, "same");
  auto Use = [&] {
    if (Loaded && !B.Rng.oneIn(3))
      storeValue(B, Ptr, Right);
    else if (Shift)
      access(B, B.CreatePtrAdd(Left, Shift, "p"), !B.Rng.oneIn(3));
    else if (Ty->isPointerTy())
      access(B, Left, !B.Rng.oneIn(3));
    Body();
  };
  if (!B.wants(Ingredient::Assume))
    return guard(B, Same, Use);
  B.CreateAssumption(Same);
  Use();
}

} // namespace ptrfuzz::gen
