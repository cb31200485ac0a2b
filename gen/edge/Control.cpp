// Paths that go round a site, leave before it, or come back to it.

#include "gen/edge/Edge.h"
#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool guardTheSite(Builder &B, const Site &S) {
  Instruction *I = B.Rng.oneIn(2) ? S.At : B.pickInstruction(isAccess);
  if (!I || !I->mayReadOrWriteMemory() ||
      !(I->use_empty() || isDataType(I->getType())))
    return false;
  B.moveTo(I);
  Value *Ptr = getLoadStorePointerOperand(I);
  guardInstruction(B, *I,
                   Ptr && B.Rng.oneIn(3) ? rangeTest(B, Ptr) : condition(B));
  return true;
}

bool exitNearby(Builder &B, const Site &S) {
  if (B.loop() && B.Rng.oneIn(2)) {
    dataExit(B);
    return true;
  }
  sideExit(B, condition(B), [&] {
    if (B.Rng.oneIn(2))
      access(B, S.Ptr, B.Rng.oneIn(3));
  });
  return true;
}

/// Whether an alloca stands at or behind \p I in its block.
static bool precedesAlloca(Instruction &I) {
  return any_of(make_range(I.getIterator(), I.getParent()->end()),
                IsaPred<AllocaInst>);
}

bool repeatInLoop(Builder &B, const Site &S) {
  B.moveTo(S.At);
  if (B.loop() || precedesAlloca(*S.At))
    return false;
  SmallVector<Instruction *> Starts{S.At};
  for (Instruction &I : instructions(B.function()))
    if (canBeSite(I) && B.dominators().dominates(&I, S.At) &&
        !precedesAlloca(I) && !B.at(&I, [&] { return B.loop(); }))
      Starts.push_back(&I);
  B.moveTo(S.At->getNextNode());
  moveLater(B);
  if (B.loop())
    return false;
  Instruction *End = B.cursor();

  B.moveTo(B.Rng.pick(Starts));
  BasicBlock *Before = B.split("again")->getParent();
  BasicBlock *Header = B.GetInsertBlock();
  Type *Ty = B.indexType();
  PHINode *Counter = B.CreatePHI(Ty, 2, "turn");
  B.moveTo(End);
  Value *Next = withFlags(B, B.CreateAdd(Counter, integer(Ty, 1), "turn.next"));
  Value *Limit = integer(Ty, B.Rng.pick({2, 3, 4, 8}));
  if (B.Rng.oneIn(2))
    Limit = B.parameter(Ty, "n");
  Value *More = B.CreateICmpULT(Next, Limit, "more");
  Instruction *Branch = B.split("done");
  Counter->addIncoming(integer(Ty, 0), Before);
  Counter->addIncoming(Next, Branch->getParent());
  ReplaceInstWithInst(Branch,
                      BranchInst::Create(Header, B.GetInsertBlock(), More));
  return true;
}

bool accessOfLastIteration(Builder &B, const Site &S) {
  const Loop *L = B.loop();
  if (!L || !L->getLoopLatch() ||
      !B.dominators().dominates(S.Ptr, L->getLoopLatch()->getTerminator()))
    return false;
  // Seen from the next iteration, its neighbour is the address itself.
  Value *Lagging = carry(B, base(B), "lag", [&](Value *) {
    return B.Rng.oneIn(3)
               ? S.Ptr
               : element(B, S.Ptr,
                         integer(B.indexType(), B.Rng.pick({1, 1, -1, 2})));
  });
  access(B, Lagging, B.Rng.oneIn(2));
  return true;
}

/// Gives a loop a second entry just behind its phis, which is irreducible.
bool enterLoopTwice(Builder &B, const Site &S) {
  B.moveTo(S.At);
  const Loop *L = B.loop();
  BasicBlock *Before = L ? L->getLoopPreheader() : nullptr;
  if (!Before || L->getHeader()->isEHPad())
    return false;
  BasicBlock *Header = L->getHeader();
  B.moveTo(&*Header->getFirstInsertionPt());
  B.split("side.entry");
  BasicBlock *Second = B.GetInsertBlock();
  for (PHINode &Phi : Header->phis()) {
    PHINode *Both = B.CreatePHI(Phi.getType(), 2, "entered");
    Phi.replaceAllUsesWith(Both);
    Both->addIncoming(&Phi, Header);
    Both->addIncoming(Phi.getIncomingValueForBlock(Before), Before);
  }
  ReplaceInstWithInst(
      Before->getTerminator(),
      BranchInst::Create(Header, Second,
                         B.addParameter(B.getInt1Ty(), "cond")));
  B.edgesChanged();
  return true;
}

bool assumeOnOnePath(Builder &B, const Site &S) {
  B.Weights.setRate(Ingredient::SeparateStorage, 40);
  B.Weights.setRate(Ingredient::Align, 20);
  auto Assume = [&] {
    if (!B.Rng.oneIn(4))
      return assume(B);
    B.Weights.setRate(Ingredient::Assume, 100);
    underEquality(B, S.Ptr, [] {});
  };
  if (B.Rng.oneIn(4)) {
    callThatMayNotReturn(B, S);
    Assume();
  } else {
    guard(B, condition(B), Assume);
  }
  return true;
}

/// Some passes care for a load only if it decides a branch.
bool branchOnLoad(Builder &B, const Site &) {
  Instruction *Load = B.pickInstruction([](Instruction &I) {
    return isa<LoadInst>(I) && I.getType()->isIntOrPtrTy();
  });
  if (!Load)
    return false;
  B.moveTo(Load->getNextNode());
  Value *Test = B.CreateIsNull(Load, "cmp");
  sideExit(B, Test, [&] { access(B, address(B), /*Write=*/true); });
  return true;
}

bool removeAnObstacle(Builder &B, const Site &) {
  // What is in the way need not have anything to do with the site.
  B.Nearby.clear();
  return B.Rng.pick({removeAccess, removeAccess, bypassInstruction,
                     bypassInstruction, foldBranch})(B);
}

} // namespace ptrfuzz::gen
