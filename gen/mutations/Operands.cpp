// Mutations of one instruction's flags, operator or operands.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool changeFlags(Builder &B) {
  Instruction *I = B.pickInstruction([](Instruction &I) {
    return isa<GetElementPtrInst, OverflowingBinaryOperator, PossiblyNonNegInst,
               PossiblyDisjointInst>(I);
  });
  if (!I)
    return false;
  if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    const GEPNoWrapFlags Old = GEP->getNoWrapFlags();
    while (GEP->getNoWrapFlags() == Old) {
      GEPNoWrapFlags New = B.Rng.pick({GEPNoWrapFlags::none(),
                                       GEPNoWrapFlags::noUnsignedSignedWrap(),
                                       GEPNoWrapFlags::inBounds()});
      if (B.Rng.oneIn(3))
        New |= GEPNoWrapFlags::noUnsignedWrap();
      GEP->setNoWrapFlags(New);
    }
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I)) {
    Or->setIsDisjoint(!Or->isDisjoint());
  } else if (isa<PossiblyNonNegInst>(I)) {
    I->setNonNeg(!I->hasNonNeg());
  } else if (B.Rng.oneIn(2)) {
    I->setHasNoSignedWrap(!I->hasNoSignedWrap());
  } else {
    I->setHasNoUnsignedWrap(!I->hasNoUnsignedWrap());
  }
  return true;
}

/// Whether any value of its type may stand in \p U.
static bool isFree(const Use &U) {
  const auto *I = cast<Instruction>(U.getUser());
  if (isa<GetElementPtrInst>(I))
    return U.getOperandNo() == 0 ||
           !std::next(gep_type_begin(I), U.getOperandNo() - 1).isStruct();
  return isa<BinaryOperator, ICmpInst, CastInst, SelectInst, LoadInst,
             StoreInst>(I);
}

static Use *pickOperand(Builder &B, ValueFilter Accept) {
  const bool Anywhere = B.wants(Ingredient::LoopControl);
  SmallVector<Use *, 32> Found;
  for (Instruction &I : instructions(B.function()))
    if (Anywhere || !controlsLoop(B, I))
      for (Use &U : I.operands())
        if (Accept(U) && isFree(U))
          Found.push_back(&U);
  return B.pickNearby(Found,
                      [](Use *U) { return cast<Instruction>(U->getUser()); });
}

bool changeConstant(Builder &B) {
  Use *U = pickOperand(B, [](Value *V) {
    return isa<ConstantInt>(V) && V->getType()->isIntegerTy();
  });
  if (!U)
    return false;
  auto *Old = cast<ConstantInt>(U->get());
  Type *Ty = Old->getType();
  if (B.Rng.oneIn(2))
    U->set(B.getInt(Old->getValue() +
                    integer(Ty, B.Rng.pick({1, -1}))->getValue()));
  else if (B.Rng.oneIn(3))
    U->set(extremeConstant(B, Ty));
  else if (B.Rng.oneIn(3))
    U->set(B.getInt(-Old->getValue()));
  else
    U->set(smallConstant(B, Ty));
  return U->get() != Old;
}

bool changeScale(Builder &B) {
  auto *GEP =
      cast_or_null<GetElementPtrInst>(B.pickInstruction([](Instruction &I) {
        return isIndexedGEP(I) && I.getNumOperands() == 2;
      }));
  if (!GEP)
    return false;
  Type *Old = GEP->getSourceElementType();
  Type *New = B.Rng.oneIn(3)
                  ? ArrayType::get(B.getInt8Ty(), B.Rng.pick({3, 6, 7, 12}))
                  : anyType(B);
  GEP->setSourceElementType(New);
  GEP->setResultElementType(New);
  return New != Old;
}

bool changeStep(Builder &B) {
  Instruction *Next = B.pickInstruction([](Instruction &I) {
    if (I.getOpcode() != Instruction::Add && !isIndexedGEP(I))
      return false;
    const auto *Phi = dyn_cast<PHINode>(I.getOperand(0));
    return Phi && is_contained(Phi->incoming_values(), &I) &&
           I.getOperand(1)->getType()->isIntegerTy();
  });
  if (!Next)
    return false;
  Value *Old = Next->getOperand(1);
  Type *Ty = Old->getType();
  if (B.wants(Ingredient::SymbolicStep))
    Next->setOperand(1, B.parameter(Ty, "step"));
  else if (B.wants(Ingredient::ExtremeConstant))
    Next->setOperand(1, extremeConstant(B, Ty));
  else
    Next->setOperand(1, smallConstant(B, Ty));
  withFlags(B, Next);
  return Next->getOperand(1) != Old;
}

bool changeOperator(Builder &B) {
  const bool Anywhere = B.wants(Ingredient::LoopControl);
  Instruction *I = B.pickInstruction([&](Instruction &I) {
    return (isa<ICmpInst, SExtInst, ZExtInst>(I) ||
            (isa<BinaryOperator>(I) && I.getType()->isIntegerTy())) &&
           (Anywhere || !controlsLoop(B, I));
  });
  if (!I)
    return false;
  if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    const CmpInst::Predicate Old = Compare->getPredicate();
    Compare->setPredicate(static_cast<CmpInst::Predicate>(B.Rng.between(
        CmpInst::FIRST_ICMP_PREDICATE, CmpInst::LAST_ICMP_PREDICATE)));
    return Compare->getPredicate() != Old;
  }
  B.moveTo(I);
  Value *New = nullptr;
  if (isa<CastInst>(I)) {
    New = B.CreateIntCast(I->getOperand(0), I->getType(), isa<ZExtInst>(I));
  } else {
    const auto Opcode =
        B.Rng.pick({Instruction::Add, Instruction::Sub, Instruction::Mul,
                    Instruction::Shl, Instruction::LShr, Instruction::And,
                    Instruction::Or, Instruction::Xor});
    if (Opcode == I->getOpcode())
      return false;
    New =
        withFlags(B, B.CreateBinOp(Opcode, I->getOperand(0), I->getOperand(1)));
  }
  New->takeName(I);
  I->replaceAllUsesWith(New);
  return true;
}

bool changeOperand(Builder &B) {
  Use *U =
      pickOperand(B, [](Value *V) { return V->getType()->isIntOrPtrTy(); });
  if (!U)
    return false;
  Value *Old = *U;
  B.moveTo(cast<Instruction>(U->getUser()));
  Value *New = B.pickAvailable(
      [&](Value *V) { return V != Old && V->getType() == Old->getType(); });
  if (!New || B.Rng.oneIn(6))
    New = B.addParameter(Old->getType(),
                         Old->getType()->isPointerTy() ? "ptr" : "k");
  U->set(New);
  return true;
}

bool extendIndex(Builder &B) {
  Instruction *GEP = B.pickInstruction(isIndexedGEP);
  if (!GEP)
    return false;
  B.moveTo(GEP);
  Value *Old = GEP->getOperand(1);
  Value *New =
      B.wants(Ingredient::NarrowIndex) ? resize(B, Old, narrowType(B)) : Old;
  GEP->setOperand(1, resize(B, arithmetic(B, New), Old->getType()));
  return GEP->getOperand(1) != Old;
}

} // namespace ptrfuzz::gen
