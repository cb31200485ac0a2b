// Control flow without back edges.

#include "gen/parts/Parts.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// A block that goes on to the cursor's. Returns its branch.
static Instruction *addPath(Builder &B, const Twine &Name) {
  BasicBlock *Join = B.GetInsertBlock();
  return BranchInst::Create(
      Join, BasicBlock::Create(B.getContext(), Name, &B.function(), Join));
}

static Instruction *replaceBranch(Instruction *Old, BasicBlock *Then,
                                  BasicBlock *Else, Value *Condition) {
  Instruction *New = BranchInst::Create(Then, Else, Condition);
  ReplaceInstWithInst(Old, New);
  return New;
}

static SmallVector<Instruction *> switchPaths(Builder &B) {
  Value *Selector = counterOf(B.loop());
  if (!Selector || B.Rng.oneIn(2))
    Selector = B.parameter(B.getInt8Ty(), "way");
  Instruction *Head = B.split("join");
  SmallVector<Instruction *> Ends{addPath(B, "other")};
  auto *Switch = SwitchInst::Create(Selector, Ends[0]->getParent(), 2);
  for (const int Case : {0, 1}) {
    Ends.push_back(addPath(B, "case"));
    Switch->addCase(integer(Selector->getType(), Case),
                    Ends.back()->getParent());
  }
  ReplaceInstWithInst(Head, Switch);
  return Ends;
}

SmallVector<Instruction *> branch(Builder &B) {
  if (B.wants(Ingredient::SwitchArms))
    return switchPaths(B);
  Value *Condition = condition(B);
  Instruction *Head = B.split("join");
  Instruction *Then = addPath(B, "then");
  if (B.Rng.oneIn(3))
    return {Then, replaceBranch(Head, Then->getParent(), B.GetInsertBlock(),
                                Condition)};
  Instruction *Else = addPath(B, "else");
  replaceBranch(Head, Then->getParent(), Else->getParent(), Condition);
  return {Then, Else};
}

void guard(Builder &B, Value *Condition, Action Body) {
  Instruction *Head = B.split("join");
  Instruction *Then = addPath(B, "guarded");
  replaceBranch(Head, Then->getParent(), B.GetInsertBlock(), Condition);
  B.at(Then, Body);
}

void maybeGuard(Builder &B, Action Body) {
  if (B.wants(Ingredient::Guard))
    guard(B, condition(B), Body);
  else
    Body();
}

void guardInstruction(Builder &B, Instruction &I, Value *Condition) {
  BasicBlock *Head = I.getParent();
  // It stays behind in the head, until the guarded block is there.
  B.moveTo(I.getNextNode());
  guard(B, Condition, [&] { I.moveBefore(B.GetInsertPoint()); });
  if (I.use_empty())
    return;
  PHINode *Phi = B.CreatePHI(I.getType(), 2, "maybe");
  I.replaceAllUsesWith(Phi);
  Phi->addIncoming(&I, I.getParent());
  Phi->addIncoming(Constant::getNullValue(I.getType()), Head);
}

void sideExit(Builder &B, Value *Condition, Action Body) {
  Function &F = B.function();
  Instruction *Head = B.split("cont");
  BasicBlock *Side = BasicBlock::Create(B.getContext(), "side", &F);
  Type *Ty = F.getReturnType();
  Instruction *Return = ReturnInst::Create(
      B.getContext(), Ty->isVoidTy() ? nullptr : Constant::getNullValue(Ty),
      Side);
  replaceBranch(Head, Side, B.GetInsertBlock(), Condition);
  B.at(Return, Body);
}

} // namespace ptrfuzz::gen
