// Mutations that add or remove what an analysis may rely on, or be misled by.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool addDecoy(Builder &B) {
  B.moveAnywhere();
  Value *Ptr = usedAddress(B);
  if (!Ptr)
    return false;
  (isa<GetElementPtrInst>(Ptr) && B.Rng.oneIn(3)
       ? twin
       : B.Rng.pick({idleAccess, siblingLoads}))(B, Ptr);
  return true;
}

bool makeRedundant(Builder &B) {
  Instruction *Load = B.pickInstruction(
      [](Instruction &I) { return isa<LoadInst>(I) && isAccess(I); });
  if (!Load)
    return false;
  B.ElementTy = Load->getType();
  return anticipate(B, *cast<LoadInst>(Load), [] {});
}

bool addCall(Builder &B) {
  moveNearAccess(B);
  opaqueCall(B, /*UseMemory=*/!B.Rng.oneIn(3));
  return true;
}

bool addPromise(Builder &B) {
  if (!B.Rng.oneIn(6))
    return addPromises(B);
  B.moveAnywhere();
  assume(B);
  return true;
}

bool dropPromise(Builder &B) {
  Instruction *Tagged = B.pickInstruction(
      [](Instruction &I) { return isAccess(I) && I.hasMetadata(); });
  if (Tagged && B.Rng.oneIn(2)) {
    Tagged->dropUnknownNonDebugMetadata();
    return true;
  }
  Value *Parameter = B.pickAvailable([](Value *V) {
    const auto *A = dyn_cast<Argument>(V);
    return A && A->getParent() && A->getAttributes().hasAttributes();
  });
  if (Parameter)
    B.dropAttributes(cast<Argument>(Parameter));
  return Parameter;
}

} // namespace ptrfuzz::gen
