// An expression or a predicate about @nest. What is accepted must become valid
// IR.

#include "subject/scev/ScevText.h"
#include "tests/readers/Reader.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

/// Whether it can be computed at \p Where: only that is ever written down.
static bool isAvailable(const ptrfuzz::ScevTree &Tree, const Instruction &Where,
                        const DominatorTree &DT) {
  return !Tree.Of && (!Tree.Leaf || DT.dominates(Tree.Leaf, &Where)) &&
         all_of(Tree.Operands, [&](const ptrfuzz::ScevTree &Operand) {
           return isAvailable(Operand, Where, DT);
         });
}

void ptrfuzz::readInput(StringRef Text) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = samplePrograms(Context);
  Function &F = *M->getFunction("nest");
  const DominatorTree DT(F);
  const LoopInfo Loops(DT);
  const ScevScope Scope{F, Loops, PointerType::get(Context, 0)};
  Text = Text.rtrim('\n');
  consumeError(Scope.parseCondition(Text).takeError());

  std::optional<ScevTree> Tree = expectedToOptional(Scope.parse(Text));
  Instruction *End = F.back().getTerminator();
  if (!Tree || !isAvailable(*Tree, *End, DT) ||
      (!Tree->Ty &&
       !Tree->settle(Type::getInt64Ty(Context), M->getDataLayout())))
    return;
  ScevBuilder Out(End);
  Tree->write(Out);
  requireValid(*M);
}
