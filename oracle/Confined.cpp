#include "oracle/Confined.h"
#include "ir/Layout.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace ptrfuzz {

/// A global that holds the address is followed as the address itself is, and so
/// is any pointer that is loaded through either.
static bool isConfined(const GlobalVariable &G) {
  SetVector<const Value *> Holders;
  Holders.insert(&G);
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    if (const auto *Global = dyn_cast<GlobalValue>(Holders[Next]);
        Global && !Global->hasLocalLinkage())
      return false;
    for (const Use &U : Holders[Next]->uses()) {
      const User *By = U.getUser();
      if (const auto *Store = dyn_cast<StoreInst>(By)) {
        if (U.getOperandNo() == StoreInst::getPointerOperandIndex())
          continue;
        const Value *Home = Store->getPointerOperand()->stripInBoundsOffsets();
        if (!isa<GlobalVariable>(Home))
          return false;
        Holders.insert(Home);
      } else if (isa<LoadInst, ICmpInst>(By)) {
        if (!By->getType()->isIntOrIntVectorTy())
          Holders.insert(By);
      } else if (isa<Constant, GetElementPtrInst, PHINode, SelectInst>(By)) {
        Holders.insert(By);
      } else {
        return false;
      }
    }
  }
  return true;
}

bool passesConfinedGlobal(const Witness &Input, const Function &F) {
  // The module's own callers may have the address.
  if (!F.use_empty())
    return false;
  auto IsConfined = [&](const Witness::Datum &D) {
    if (D.Object == NoObject || D.Object > Input.Objects.size())
      return false;
    return any_of(F.getParent()->globals(), [&](const GlobalVariable &G) {
      return G.hasLocalLinkage() &&
             globalKey(G) == Input.Objects[D.Object - 1].Global &&
             isConfined(G);
    });
  };
  return any_of(Input.Arguments, [&](const Witness::Data &Data) {
    return any_of(Data, IsConfined);
  });
}

} // namespace ptrfuzz
