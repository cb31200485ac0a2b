#include "oracle/pairs/Constructors.h"
#include "ir/Program.h"

using namespace llvm;

namespace ptrfuzz::exec {

static SmallVector<const Constant *> constructorsOf(const Module &M) {
  SmallVector<const Constant *> Found;
  if (const GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
      List && List->hasInitializer())
    for (const Value *Entry : List->getInitializer()->operand_values())
      Found.push_back(cast<Constant>(Entry)->getAggregateElement(1));
  return Found;
}

bool needsDroppedConstructor(const Bytecode &Before, const Module &After) {
  const SmallVector<const Constant *> Kept = constructorsOf(After);
  SmallVector<const Constant *> Gone =
      constructorsOf(*Before.entry().getParent());
  erase_if(Gone, [&](const Constant *Old) {
    return any_of(Kept,
                  [&](auto *New) { return New->getName() == Old->getName(); });
  });
  const SetVector<const Constant *> Reached = constantsReachedFrom(Gone);
  return any_of(make_first_range(Before.Globals), [&](const GlobalObject *G) {
    const auto *Variable = dyn_cast<GlobalVariable>(G);
    return Variable && !Variable->isConstant() && Reached.contains(G);
  });
}

} // namespace ptrfuzz::exec
