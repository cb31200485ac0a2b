// Mutations that remove instructions. What they leave unused goes too.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Erases \p I in favour of \p Substitute, which may be null if I is unused.
static void erase(Builder &B, Instruction *I, Value *Substitute) {
  B.moveTo(I->getNextNode());
  if (!I->use_empty())
    I->replaceAllUsesWith(Substitute);
  I->eraseFromParent();
}

bool removeAccess(Builder &B) {
  Instruction *I = B.pickInstruction([](Instruction &I) {
    return !I.isTerminator() && !I.isEHPad() &&
           (I.mayReadFromMemory() || I.mayHaveSideEffects()) &&
           (I.use_empty() || isDataType(I.getType()));
  });
  if (I)
    erase(B, I, I->use_empty() ? nullptr : B.addParameter(I->getType(), "x"));
  return I;
}

bool bypassInstruction(Builder &B) {
  Instruction *I = B.pickInstruction([&](Instruction &I) {
    return !I.isTerminator() && !I.mayReadOrWriteMemory() &&
           !isa<AllocaInst>(I) && isDataType(I.getType()) &&
           !controlsLoop(B, I);
  });
  if (!I)
    return false;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (Operand->getType() == I->getType() && !isa<Function>(Operand) &&
        B.dominators().dominates(Operand, I))
      Operands.push_back(Operand);
  erase(B, I,
        Operands.empty() ? B.addParameter(I->getType(), "x")
                         : B.Rng.pick(Operands));
  return true;
}

bool foldBranch(Builder &B) {
  Instruction *Old = B.pickInstruction([](Instruction &I) {
    return isa<BranchInst, SwitchInst>(I) && I.getNumSuccessors() > 1;
  });
  if (!Old)
    return false;
  BasicBlock *Block = Old->getParent();
  const unsigned Kept = B.Rng.below(Old->getNumSuccessors());
  BasicBlock *Target = Old->getSuccessor(Kept);
  // Taking a back edge for ever is of no use.
  if (B.dominators().dominates(Target, Block))
    return false;
  for (unsigned N = 0; N < Old->getNumSuccessors(); ++N)
    if (N != Kept)
      Old->getSuccessor(N)->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(Old, BranchInst::Create(Target));

  Function &F = B.function();
  EliminateUnreachableBlocks(F);
  for (BasicBlock &Next : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Next);
  B.edgesChanged();
  B.moveTo(F.getEntryBlock().getTerminator());
  return true;
}

} // namespace ptrfuzz::gen
