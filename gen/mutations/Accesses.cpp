// Mutations that add, move and alter loads and stores.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool addAccess(Builder &B) {
  moveNearAccess(B);
  Value *Ptr = B.Rng.oneIn(4) ? forkedAddress(B) : address(B);
  access(B, Ptr, B.Rng.oneIn(2));
  return true;
}

/// Any other place where the operands of \p Access exist, and that comes before
/// its uses. Null if there is none.
static Instruction *otherPlace(Builder &B, Instruction &Access, bool KeepUses) {
  const DominatorTree &DT = B.dominators();
  return B.pickInstruction([&](Instruction &Place) {
    auto Exists = [&](Value *V) { return DT.dominates(V, &Place); };
    auto Follows = [&](const Use &U) {
      return U.getUser() == &Place ||
             (!Place.isTerminator() && DT.dominates(&Place, U));
    };
    return canInsertBefore(Place) && &Place != &Access &&
           all_of(Access.operands(), Exists) &&
           (!KeepUses ||
            (&Place != Access.getNextNode() && all_of(Access.uses(), Follows)));
  });
}

bool duplicateAccess(Builder &B) {
  Instruction *Access = B.pickInstruction(isAccess);
  if (!Access)
    return false;
  B.moveTo(otherPlace(B, *Access, /*KeepUses=*/false));
  Instruction *Copy = Access->clone();
  // Two stores of one value would hide a change of their order.
  if (isa<StoreInst>(Copy))
    Copy->setOperand(0, data(B, getLoadStoreType(Copy)));
  B.Insert(Copy, isa<LoadInst>(Copy) ? "v" : "");
  return true;
}

bool moveAccess(Builder &B) {
  Instruction *Access = B.pickInstruction(isAccess);
  Instruction *Place =
      Access ? otherPlace(B, *Access, /*KeepUses=*/true) : nullptr;
  if (Place)
    Access->moveBefore(Place->getIterator());
  return Place;
}

bool reaimAccess(Builder &B) {
  Instruction *Access = B.pickInstruction([&](Instruction &I) {
    return isAccess(I) && getLoadStorePointerOperand(&I)->getType() == B.PtrTy;
  });
  if (!Access)
    return false;
  B.moveTo(Access);
  Use &Ptr = Access->getOperandUse(isa<StoreInst>(Access) ? 1 : 0);
  Value *Old = Ptr;
  Ptr.set(B.Rng.oneIn(3) ? neighbour(B, Old) : address(B));
  return Ptr != Old;
}

bool retypeAccess(Builder &B) {
  // A loaded pointer cannot be made from other bits without inttoptr.
  Instruction *Access = B.pickInstruction([](Instruction &I) {
    return isAccess(I) && !I.isAtomic() && !I.getType()->isPointerTy();
  });
  if (!Access)
    return false;
  Type *Ty = anyType(B);
  if (Ty == getLoadStoreType(Access))
    return false;
  B.moveTo(Access);
  if (isa<StoreInst>(Access)) {
    Value *Old = Access->getOperand(0);
    Access->setOperand(0, isa<Constant>(Old) || Ty->isPointerTy()
                              ? data(B, Ty)
                              : convert(B, Old, Ty));
    return true;
  }
  LoadInst *New = B.CreateAlignedLoad(Ty, Access->getOperand(0),
                                      getLoadStoreAlignment(Access));
  New->takeName(Access);
  New->setAAMetadata(Access->getAAMetadata());
  Access->replaceAllUsesWith(convert(B, New, Access->getType()));
  B.moveTo(New);
  Access->eraseFromParent();
  return true;
}

bool realignAccess(Builder &B) {
  Instruction *Access = B.pickInstruction(
      [](Instruction &I) { return isAccess(I) && !I.isAtomic(); });
  if (!Access)
    return false;
  setLoadStoreAlignment(Access, getLoadStoreAlignment(Access) > 1
                                    ? Align(1)
                                    : Align(B.Rng.pick({2, 4, 8, 16})));
  return true;
}

} // namespace ptrfuzz::gen
