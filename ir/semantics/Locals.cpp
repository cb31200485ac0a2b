#include "ir/semantics/Locals.h"
#include "ir/semantics/Calls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz {

/// Adds the loads of \p Local to \p Values, if it is only accessed whole.
static bool addLoads(const AllocaInst &Local,
                     SmallSetVector<const Value *, 16> &Values) {
  return all_of(Local.uses(), [&](const Use &U) {
    const auto *I = cast<Instruction>(U.getUser());
    if (isa<LoadInst>(I))
      Values.insert(I);
    else if (!isa<StoreInst>(I) ||
             U.getOperandNo() != StoreInst::getPointerOperandIndex())
      return I->isLifetimeStartOrEnd();
    return getLoadStoreType(I) == Local.getAllocatedType();
  });
}

bool isOnlyPassedOn(const AllocaInst &Local) {
  SmallSetVector<const Value *, 16> Values;
  if (!addLoads(Local, Values))
    return false;
  for (size_t Next = 0; Next < Values.size(); ++Next)
    for (const Use &U : Values[Next]->uses()) {
      const User *By = U.getUser();
      const auto *Call = dyn_cast<CallBase>(By);
      const auto *Store = dyn_cast<StoreInst>(By);
      const auto *Other =
          Store ? dyn_cast<AllocaInst>(Store->getPointerOperand()) : nullptr;
      if (isa<PHINode>(By) || (isa<SelectInst>(By) && U.getOperandNo() != 0))
        Values.insert(By);
      else if (!isa<ReturnInst>(By) && !(Other && addLoads(*Other, Values)) &&
               !(Call && Call->isArgOperand(&U) && !isa<IntrinsicInst>(Call) &&
                 !U->getType()->isPointerTy() && CallRights(*Call).ordered() &&
                 !Call->getReturnedArgOperand()))
        return false;
    }
  return true;
}

bool allUses(const Value &Pointer, function_ref<bool(const Use &)> Holds) {
  SmallSetVector<const Value *, 8> Derived;
  Derived.insert(&Pointer);
  for (size_t I = 0; I < Derived.size(); ++I)
    for (const Use &U : Derived[I]->uses()) {
      const User *By = U.getUser();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(By))
        Derived.insert(By);
      else if (!Holds(U))
        return false;
    }
  return true;
}

bool isStoredValue(const Use &U) {
  return isa<StoreInst>(U.getUser()) &&
         U.getOperandNo() != StoreInst::getPointerOperandIndex();
}

bool isOnlyAccessed(const Value &Pointer) {
  return allUses(Pointer, [](const Use &U) {
    return isa<LoadInst, StoreInst, MemIntrinsic>(U.getUser()) &&
           !isStoredValue(U) && !cast<Instruction>(U.getUser())->isVolatile();
  });
}

} // namespace ptrfuzz
