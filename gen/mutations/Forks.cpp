// Mutations that add forks and rearrange them.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Another choice than \p V, which is an integer or a pointer of the builder's
/// type. In a loop, it varies if V does.
static Value *alternative(Builder &B, Value *V) {
  if (B.wants(Ingredient::IdleArm))
    return idleArm(B, V);
  Type *Ty = V->getType();
  const bool Invariant = B.loop() && B.loop()->isLoopInvariant(V);
  if (Ty->isIntegerTy())
    return Invariant || B.wants(Ingredient::UniformArm)
               ? uniformIndex(B, Ty)
               : resize(B, index(B), Ty);
  if (B.Rng.oneIn(3))
    return neighbour(B, V);
  return Invariant ? base(B) : address(B);
}

/// Makes \p U choose between its value and another.
static void forkUse(Builder &B, Use &U) {
  B.moveTo(cast<Instruction>(U.getUser()));
  Value *Old = U;
  U.set(
      fork(B, [&](unsigned N) { return N == 0 ? Old : alternative(B, Old); }));
}

bool forkPointer(Builder &B) {
  Instruction *I = B.pickInstruction([&](Instruction &I) {
    const Value *Ptr = getPointerOperand(&I);
    return Ptr && Ptr->getType() == B.PtrTy;
  });
  if (I)
    forkUse(B, I->getOperandUse(isa<StoreInst>(I) ? 1 : 0));
  return I;
}

bool forkIndex(Builder &B) {
  Instruction *GEP = B.pickInstruction(isIndexedGEP);
  if (GEP)
    forkUse(B, GEP->getOperandUse(1));
  return GEP;
}

static bool exitsLoop(Builder &B, Instruction &Branch) {
  const Loop *L = B.at(&Branch, [&] { return B.loop(); });
  return L && L->isLoopExiting(Branch.getParent());
}

bool swapArms(Builder &B) {
  const bool Anywhere = B.wants(Ingredient::LoopControl);
  Instruction *I = B.pickInstruction([&](Instruction &I) {
    const auto *Branch = dyn_cast<BranchInst>(&I);
    return (isa<SelectInst>(I) && I.getOperand(1) != I.getOperand(2)) ||
           (Branch && Branch->isConditional() &&
            Branch->getSuccessor(0) != Branch->getSuccessor(1) &&
            (Anywhere || !exitsLoop(B, I)));
  });
  if (!I)
    return false;
  if (auto *Select = dyn_cast<SelectInst>(I))
    Select->swapValues();
  else
    cast<BranchInst>(I)->swapSuccessors();
  return true;
}

bool reaimArm(Builder &B) {
  Instruction *Fork = B.pickInstruction([&](Instruction &I) {
    return isFork(&I) &&
           (I.getType() == B.PtrTy ||
            (I.getType()->isIntegerTy() &&
             any_of(I.users(), IsaPred<GetElementPtrInst>) &&
             &I != B.at(&I, [&] { return counterOf(B.loop()); })));
  });
  if (!Fork)
    return false;
  auto *Phi = dyn_cast<PHINode>(Fork);
  if (!Phi) {
    Use &Arm = Fork->getOperandUse(B.Rng.between(1, 2));
    B.moveTo(Fork);
    Arm.set(alternative(B, Arm));
    return true;
  }
  const unsigned N = B.Rng.below(Phi->getNumIncomingValues());
  Instruction *End = Phi->getIncomingBlock(N)->getTerminator();
  if (!canInsertBefore(*End) || Phi->getIncomingValue(N) == End)
    return false;
  B.moveTo(End);
  Value *Arm = alternative(B, Phi->getIncomingValue(N));
  Phi->setIncomingValueForBlock(End->getParent(), Arm);
  return true;
}

bool changeCondition(Builder &B) {
  Instruction *I = B.pickInstruction([&](Instruction &I) {
    if (!isa<SelectInst, BranchInst>(I) ||
        !I.getOperand(0)->getType()->isIntegerTy(1))
      return false;
    // A loop keeps its own test, or it would seldom end.
    return isa<SelectInst>(I) || !exitsLoop(B, I);
  });
  if (!I)
    return false;
  B.moveTo(I);
  Value *Old = I->getOperand(0);
  I->setOperand(0, condition(B));
  return I->getOperand(0) != Old;
}

bool selectToPhi(Builder &B) {
  auto *Select = cast_or_null<SelectInst>(B.pickInstruction([](Instruction &I) {
    return isa<SelectInst>(I) && I.getOperand(0)->getType()->isIntegerTy(1);
  }));
  if (!Select)
    return false;
  B.moveTo(Select);
  BasicBlock *Head = Select->getParent();
  BasicBlock *Then = nullptr;
  guard(B, Select->getCondition(), [&] { Then = B.GetInsertBlock(); });
  PHINode *Phi = B.CreatePHI(Select->getType(), 2);
  Phi->addIncoming(Select->getTrueValue(), Then);
  Phi->addIncoming(Select->getFalseValue(), Head);
  Phi->takeName(Select);
  Select->replaceAllUsesWith(Phi);
  return true;
}

} // namespace ptrfuzz::gen
