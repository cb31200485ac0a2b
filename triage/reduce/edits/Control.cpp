// Edits of the control flow.

#include "triage/reduce/Edits.h"
#include "triage/reduce/edits/Counting.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static void takeOnly(Instruction *Old, unsigned Kept) {
  BasicBlock *Block = Old->getParent();
  for (unsigned N = 0; N < Old->getNumSuccessors(); ++N)
    if (N != Kept)
      Old->getSuccessor(N)->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(Old, BranchInst::Create(Old->getSuccessor(Kept)));
}

static void joinBlocks(Function &F) {
  EliminateUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    if (!MergeBlockIntoPredecessor(&Block))
      FoldSingleEntryPHINodes(&Block);
}

/// The branch of which \p Join is the end, if no path has another way out.
static const BranchInst *diamondAbove(const BasicBlock &Join, Proposals &P) {
  const DomTreeNode *Node = P.Dominators[&Join];
  if (!Node || !Join.hasNPredecessors(2))
    return nullptr;
  const BasicBlock *Top = Node->getIDom()->getBlock();
  const bool Plain = all_of(predecessors(&Join), [&](const BasicBlock *Arm) {
    return Arm == Top ||
           (Arm->getSinglePredecessor() == Top && Arm->getSingleSuccessor());
  });
  const auto *Branch = dyn_cast<BranchInst>(Top->getTerminator());
  return Plain && Branch && Branch->isConditional() ? Branch : nullptr;
}

/// Runs both paths, and makes selects of the phis.
static void flatten(BranchInst *Branch, BasicBlock *Join) {
  BasicBlock *Top = Branch->getParent();
  SmallVector<BasicBlock *, 2> Arms;
  for (unsigned N : {0, 1}) {
    BasicBlock *Arm = Branch->getSuccessor(N);
    Arms.push_back(Arm == Join ? Top : Arm);
    if (Arm == Join)
      continue;
    FoldSingleEntryPHINodes(Arm);
    Top->splice(Branch->getIterator(), Arm, Arm->begin(),
                Arm->getTerminator()->getIterator());
  }
  for (PHINode &Phi : make_early_inc_range(Join->phis()))
    Candidate::erase(&Phi,
                     SelectInst::Create(Branch->getCondition(),
                                        Phi.getIncomingValueForBlock(Arms[0]),
                                        Phi.getIncomingValueForBlock(Arms[1]),
                                        "fork", Branch->getIterator()));
  takeOnly(Branch, 0);
  joinBlocks(*Top->getParent());
}

/// Makes \p Exit leave its loop in iteration \p Count, by a counter of its own.
static void countTo(Candidate &D, const Loop &L, const BranchInst *Exit,
                    uint64_t Count) {
  BasicBlock *Header = D.at(L.getHeader());
  IRBuilder<> B(Header, Header->begin());
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2, "iv");
  B.SetInsertPoint(Header->getFirstInsertionPt());
  Value *Next = B.CreateAdd(Counter, B.getInt64(1), "iv.next");
  for (const BasicBlock *From : predecessors(L.getHeader()))
    Counter->addIncoming(L.contains(From) ? Next : B.getInt64(0), D.at(From));
  B.SetInsertPoint(D.at(Exit));
  D.at(Exit)->setCondition(B.CreateICmp(
      L.contains(Exit->getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
      Next, D.addParameter(B.getInt64Ty(), {{APInt(64, Count)}}), "ec"));
}

static void returnInstead(Function &F, Value *Result) {
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      ReplaceInstWithInst(Block.getTerminator(),
                          ReturnInst::Create(F.getContext(), Result));
}

/// Makes a loop that tests at the top leave after its first iteration.
static void leaveFromLatch(Candidate &D, const Loop &L) {
  BasicBlock *Latch = D.at(L.getLoopLatch());
  BasicBlock *Exit = D.at(L.getExitBlock());
  D.at(L.getHeader())->removePredecessor(Latch, /*KeepOneInputPHIs=*/true);
  Latch->getTerminator()->setSuccessor(0, Exit);
  for (PHINode &Phi : Exit->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(D.at(L.getExitingBlock())),
                    Latch);
}

void proposeControl(Proposals &P) {
  for (const Loop *L : P.Loops.getLoopsInPreorder())
    if (L->getLoopLatch() && L->getLoopLatch()->getSingleSuccessor() &&
        L->getExitingBlock() && L->getExitBlock())
      P.add([L](Candidate &D) { leaveFromLatch(D, *L); });
  for (const BasicBlock &Block : P.F)
    if (const Loop *L = P.Loops.getLoopFor(&Block);
        L && L->isLoopExiting(&Block) && !isCountedExit(Block, *L))
      if (const auto *Exit = dyn_cast<BranchInst>(Block.getTerminator()))
        // The old test may be all that shows a wrong value.
        for (const bool KeepTest : {false, true})
          P.add([L, Exit, KeepTest,
                 Count = P.Iterations.lookup(L)](Candidate &D) {
            if (KeepTest)
              returnInstead(D.function(), D.at(Exit)->getCondition());
            countTo(D, *L, Exit, Count);
          });

  for (const BasicBlock &Block : P.F) {
    const Instruction *End = Block.getTerminator();
    if (!isa<BranchInst, SwitchInst>(End) || End->getNumSuccessors() < 2)
      continue;
    for (unsigned N = 0; N < End->getNumSuccessors(); ++N) {
      // A loop must keep a way out.
      const Loop *L = P.Loops.getLoopFor(&Block);
      if (L && L->getExitingBlock() == &Block &&
          L->contains(End->getSuccessor(N)))
        continue;
      P.add([End, N](Candidate &D) {
        takeOnly(D.at(End), N);
        joinBlocks(D.function());
      });
      P.add([End, N](Candidate &D) { takeOnly(D.at(End), N); });
    }
    if (const auto *Switch = dyn_cast<SwitchInst>(End))
      for (unsigned N = 0; N < Switch->getNumCases(); ++N)
        P.add([Switch, N](Candidate &D) {
          SwitchInst *Copy = D.at(Switch);
          auto Case = Copy->case_begin() + N;
          Case->getCaseSuccessor()->removePredecessor(Copy->getParent(), true);
          Copy->removeCase(Case);
          ConstantFoldTerminator(Copy->getParent());
        });
  }

  for (const BasicBlock &Block : drop_begin(P.F)) {
    if (Block.getSinglePredecessor() &&
        Block.getSinglePredecessor()->getSingleSuccessor())
      P.add(
          [&Block](Candidate &D) { MergeBlockIntoPredecessor(D.at(&Block)); });
    else if (Block.getSingleSuccessor() &&
             Block.getSingleSuccessor() != &Block &&
             isa<BranchInst>(Block.getFirstNonPHIIt()))
      P.add([&Block](Candidate &D) {
        TryToSimplifyUncondBranchFromEmptyBlock(D.at(&Block));
      });
    if (const BranchInst *Branch = diamondAbove(Block, P))
      P.add([Branch, &Block](Candidate &D) {
        flatten(D.at(Branch), D.at(&Block));
      });
  }
}

} // namespace ptrfuzz::reduce
