// Edits that put a simpler value in the place of another.

#include "triage/reduce/Edits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::reduce {

/// How many of the values that an instruction is made from may stand in for it.
static constexpr size_t MaxSources = 12;

static bool alike(const Witness::Data &A, const Witness::Data &B) {
  return equal(A, B, [](const Witness::Datum &X, const Witness::Datum &Y) {
    return X.Bits == Y.Bits && X.Object == Y.Object;
  });
}

/// What \p I is made from, the counters around it, and its earlier twins.
static SmallVector<const Value *> standIns(const Instruction &I, Proposals &P) {
  SmallSetVector<const Value *, 16> Found;
  Found.insert(&I);
  for (size_t Next = 0; Next < Found.size() && Found.size() < MaxSources;
       ++Next)
    if (const auto *Source = dyn_cast<Instruction>(Found[Next]))
      Found.insert_range(Source->operand_values());
  for (const Loop *L = P.Loops.getLoopFor(I.getParent()); L;
       L = L->getParentLoop())
    Found.insert_range(make_pointer_range(L->getHeader()->phis()));
  for (const Instruction &Other : instructions(P.F))
    if (Other.getOpcode() == I.getOpcode() && Other.getType() == I.getType() &&
        Found.size() < 2 * MaxSources && P.valueOf(&I) &&
        alike(*P.valueOf(&I), *P.valueOf(&Other)))
      Found.insert(&Other);

  SmallVector<const Value *> Usable;
  for (const Value *V : reverse(Found))
    if (V != &I && V->getType() == I.getType() && !isa<Function>(V) &&
        all_of(I.uses(), [&](const Use &U) {
          return U.getUser() != V && P.Dominators.dominates(V, U);
        }))
      Usable.push_back(V);
  return Usable;
}

static void proposeForInstruction(const Instruction &I, Proposals &P) {
  auto Replace = [&](const Value *V) {
    P.add([&I, V](Candidate &D) { Candidate::erase(D.at(&I), D.at(V)); });
  };
  std::optional<Witness::Data> Had = P.valueOf(&I);
  if (Had && I.getType()->isIntegerTy())
    Replace(ConstantInt::get(I.getType(), Had->front().Bits));
  if (Had)
    P.add([&I, Had](Candidate &D) { liftToParameter(D, &I, *Had); });
  for (const Value *V : standIns(I, P))
    Replace(V);
  if (I.getType()->isIntegerTy(1) && Had)
    Replace(ConstantInt::get(I.getType(), ~Had->front().Bits));
}

/// A number that no other store of the function has, so that each one shows.
static Constant *ownNumber(const StoreInst &Store) {
  uint64_t Number = 1;
  for (const Instruction &I : instructions(*Store.getFunction())) {
    if (&I == &Store)
      break;
    Number += isa<StoreInst>(I);
  }
  Type *Ty = Store.getValueOperand()->getType();
  if (Ty->isFPOrFPVectorTy())
    return ConstantFP::get(Ty, static_cast<double>(Number));
  return Ty->isIntOrIntVectorTy()
             ? ConstantInt::get(
                   Ty, APInt(64, Number).zextOrTrunc(Ty->getScalarSizeInBits()))
             : Constant::getNullValue(Ty);
}

/// Where a value has several users, one of them may do with less.
static void proposeForUse(const Use &U, Proposals &P) {
  const auto *User = cast<Instruction>(U.getUser());
  auto Set = [&](const Value *V) {
    P.add([User, Number = U.getOperandNo(), V](Candidate &D) {
      D.at(User)->setOperand(Number, D.at(V));
    });
  };
  if (const auto *Store = dyn_cast<StoreInst>(User);
      Store && U.getOperandNo() == 0)
    Set(ownNumber(*Store));
  const auto *I = dyn_cast<Instruction>(U.get());
  if (!I || I->hasOneUse())
    return;
  std::optional<Witness::Data> Had = P.valueOf(I);
  if (Had && I->getType()->isIntegerTy())
    Set(ConstantInt::get(I->getType(), Had->front().Bits));
  if (isa<SelectInst, GetElementPtrInst, BinaryOperator>(I))
    for (const Value *Operand : I->operands())
      if (Operand->getType() == I->getType() && !isa<Constant>(Operand))
        Set(Operand);
}

void proposeValues(Proposals &P) {
  for (const BasicBlock &Block : reverse(P.F))
    for (const Instruction &I : reverse(Block))
      if (!I.use_empty() && !I.isTerminator() && !I.isEHPad())
        proposeForInstruction(I, P);
  for (const Instruction &I : instructions(P.F))
    for (const Use &U : I.operands())
      proposeForUse(U, P);

  for (const Argument &A : P.F.args()) {
    auto Replace = [&](const Value *V) {
      P.addCosmetic(
          [&A, V](Candidate &D) { D.at(&A)->replaceAllUsesWith(D.at(V)); });
    };
    if (A.getType()->isIntegerTy())
      Replace(ConstantInt::get(A.getType(), P.valueOf(&A)->front().Bits));
    for (const Argument &Other : P.F.args())
      if (&Other != &A && Other.getType() == A.getType())
        Replace(&Other);
  }
}

void proposeConstants(Proposals &P) {
  for (const Instruction &I : instructions(P.F))
    for (const Use &U : I.operands()) {
      const auto *C = dyn_cast<ConstantInt>(U.get());
      if (!C || !C->getType()->isIntegerTy() || C->getValue().ule(1) ||
          isa<SwitchInst>(I) ||
          (isa<GetElementPtrInst>(I) && U.getOperandNo() > 1))
        continue;
      const APInt &N = C->getValue();
      const unsigned Width = N.getBitWidth();
      const bool Large = N.getSignificantBits() > 16;
      for (const APInt &Less :
           {APInt(Width, 0), APInt(Width, 1), APInt::getAllOnes(Width), -N,
            N.ashr(N.getSignificantBits() / 2), N.ashr(1),
            APInt::getOneBitSet(Width, N.logBase2())})
        P.Edits.push_back(
            {[&I, Number = U.getOperandNo(), C, Less](Candidate &D) {
               D.at(&I)->setOperand(Number,
                                    ConstantInt::get(C->getType(), Less));
             },
             /*Cosmetic=*/!Large || !Less.isOne()});
      if (Large || isa<ICmpInst>(I))
        P.add([&I, Number = U.getOperandNo(), C](Candidate &D) {
          D.at(&I)->setOperand(Number,
                               D.addParameter(C->getType(), {{C->getValue()}}));
        });
    }
}

} // namespace ptrfuzz::reduce
