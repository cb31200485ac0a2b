#include "gen/Rebuild.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptrfuzz::gen {

Function &rebuild(Function &F, ArrayRef<Argument *> Parameters,
                  ArrayRef<AttributeSet> Attributes) {
  Type *Result = F.getReturnType();
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      Result = Return->getReturnValue() ? Return->getReturnValue()->getType()
                                        : Return->getType();

  auto Types = map_to_vector(Parameters, std::mem_fn(&Argument::getType));
  Function *New =
      Function::Create(FunctionType::get(Result, Types, F.isVarArg()),
                       F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->copyMetadata(&F, 0);
  const AttributeList Old = F.getAttributes();
  New->setAttributes(AttributeList::get(
      F.getContext(), Old.getFnAttrs(),
      Result == F.getReturnType() ? Old.getRetAttrs() : AttributeSet(),
      Attributes));
  New->takeName(&F);
  for (auto [From, To] : zip(Parameters, New->args())) {
    To.setName(From->getName());
    From->replaceAllUsesWith(&To);
  }
  New->splice(New->begin(), &F);
  F.replaceAllUsesWith(New);
  F.eraseFromParent();
  return *New;
}

} // namespace ptrfuzz::gen
