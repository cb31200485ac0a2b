// Names that tell what a value is for.

#include "triage/reduce/Edits.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static std::string prefixOf(const Loop *L) {
  return L->isInnermost() ? "" : "outer.";
}

static bool decidesExit(const Value &V, const LoopInfo &Loops) {
  return any_of(V.users(), [&](const User *U) {
    const auto *Branch = dyn_cast<BranchInst>(U);
    const Loop *L = Branch ? Loops.getLoopFor(Branch->getParent()) : nullptr;
    return L && L->isLoopExiting(Branch->getParent());
  });
}

static std::string nameFor(const BasicBlock &Block, const LoopInfo &Loops) {
  if (Block.isEntryBlock())
    return "entry";
  const Loop *L = Loops.getLoopFor(&Block);
  if (L && L->getHeader() == &Block)
    return prefixOf(L) + "loop";
  if (L && L->isLoopLatch(&Block))
    return prefixOf(L) + "latch";
  if (succ_empty(&Block))
    return "exit";
  const BasicBlock *From = Block.getSinglePredecessor();
  if (!From)
    return "join";
  return From->getTerminator()->getSuccessor(0) == &Block ? "then" : "else";
}

static std::string nameFor(const Instruction &I, const LoopInfo &Loops) {
  const Loop *L = Loops.getLoopFor(I.getParent());
  if (isa<PHINode>(I) && L && L->getHeader() == I.getParent())
    return prefixOf(L) + (I.getType()->isPointerTy()    ? "ptr.iv"
                          : I.getType()->isIntegerTy(1) ? "flag"
                                                        : "iv");
  if (L && !isa<LoadInst>(I))
    for (const PHINode &Phi : L->getHeader()->phis())
      if (is_contained(Phi.incoming_values(), &I) &&
          is_contained(I.operand_values(), &Phi))
        return Phi.getName().str() + ".next";
  if (decidesExit(I, Loops))
    return "ec";
  switch (I.getOpcode()) {
  case Instruction::GetElementPtr:
    return "gep";
  case Instruction::Load:
  case Instruction::Call:
    return I.getType()->isPointerTy() ? "p" : "v";
  case Instruction::Select:
    return "sel";
  case Instruction::ICmp:
  case Instruction::FCmp:
    return "cmp";
  case Instruction::Alloca:
    return "local";
  default:
    return I.getOpcodeName();
  }
}

void giveNames(Function &F, bool All) {
  SmallVector<Value *> Values(make_pointer_range(F.args()));
  append_range(Values, make_pointer_range(F));
  append_range(Values, make_pointer_range(instructions(F)));
  if (All)
    for (Value *V : Values)
      V->setName("");

  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  unsigned Pointers = 0;
  auto NameOf = [&](const Value *V) -> std::string {
    if (const auto *I = dyn_cast<Instruction>(V))
      return nameFor(*I, Loops);
    if (const auto *Block = dyn_cast<BasicBlock>(V))
      return nameFor(*Block, Loops);
    if (V->getType()->isPointerTy())
      return {static_cast<char>('a' + Pointers++ % 5)};
    if (V->getType()->isIntegerTy(1))
      return "cond";
    return any_of(V->users(),
                  [&](const User *U) { return decidesExit(*U, Loops); })
               ? "n"
               : "x";
  };
  for (Value *V : Values) {
    if (V->hasName() || V->getType()->isVoidTy())
      continue;
    const std::string Stem = NameOf(V);
    std::string Name = Stem;
    for (unsigned N = 2; F.getValueSymbolTable()->lookup(Name); ++N)
      Name = Stem + "." + std::to_string(N);
    V->setName(Name);
  }
}

} // namespace ptrfuzz::reduce
