#include "oracle/pairs/Constructors.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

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
  SetVector<const Constant *> Reached;
  for (const Constant *Old : constructorsOf(*Before.entry().getParent()))
    if (none_of(Kept,
                [&](auto *New) { return New->getName() == Old->getName(); }))
      Reached.insert(Old);
  auto Visit = [&](const User &U) {
    for (const Value *Operand : U.operand_values())
      if (const auto *C = dyn_cast<Constant>(Operand))
        Reached.insert(C);
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Visit(*Reached[Next]);
    if (const auto *Body = dyn_cast<Function>(Reached[Next]))
      for_each(instructions(Body), Visit);
  }
  return any_of(make_first_range(Before.Globals), [&](const GlobalObject *G) {
    const auto *Variable = dyn_cast<GlobalVariable>(G);
    return Variable && !Variable->isConstant() && Reached.contains(G);
  });
}

} // namespace ptrfuzz::exec
