// Loops that do different things in different iterations. A pass may split such
// a loop, peel it, or thread its paths.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

static void phaseStatement(Builder &B) {
  access(B, address(B), !B.Rng.oneIn(3));
  if (B.Rng.oneIn(4))
    extras(B);
}

/// Compares the counter, or a value in step with it, with an invariant.
static Value *phaseTest(Builder &B) {
  Value *Counter = indexSeed(B);
  if (B.Rng.oneIn(4))
    Counter = arithmetic(B, Counter);
  Value *Edge = B.Rng.oneIn(3) ? smallConstant(B, Counter->getType())
                               : uniformIndex(B, Counter->getType());
  if (B.Rng.oneIn(3))
    return compare(B, Counter, Edge);
  return B.CreateICmp(B.Rng.pick({CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}),
                      Counter, Edge, "early");
}

void buildPhasedLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::EntryGuard, 40},
             {Ingredient::OffsetStart, 25},
             {Ingredient::WideStep, 15},
             {Ingredient::ConstantTripCount, 25},
             {Ingredient::DirectEdges, 0}});
  countedLoop(B, [&] {
    Value *Early = phaseTest(B);
    if (Rng.oneIn(5)) {
      sideExit(B, B.CreateNot(Early, "late"), [] {});
    } else {
      Instruction *Then = nullptr;
      Instruction *Else = nullptr;
      Instruction *After = B.cursor();
      SplitBlockAndInsertIfThenElse(Early, After, &Then, &Else);
      Then->getParent()->setName("first");
      Else->getParent()->setName("second");
      After->getParent()->setName("both");
      B.moveTo(After);
      B.edgesChanged();
      B.at(Then, [&] { phaseStatement(B); });
      if (!Rng.oneIn(3))
        B.at(Else, [&] { phaseStatement(B); });
    }
    if (Rng.oneIn(2))
      phaseStatement(B);
    if (B.wants(Ingredient::Reduction))
      reduction(B);
  });
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

/// A state, or a choice between states.
static Value *nextState(Builder &B, unsigned States, unsigned Depth = 2) {
  if (!Depth || !B.Rng.oneIn(3))
    return B.getInt32(B.Rng.below(States + 1));
  Value *Condition = condition(B);
  Value *One = nextState(B, States, Depth - 1);
  return B.CreateSelect(Condition, One, nextState(B, States, Depth - 1),
                        "choice");
}

/// Switches on \p State. Returns the state of the next iteration.
static Value *transition(Builder &B, Value *State, unsigned States) {
  Instruction *Old = B.split("merge");
  BasicBlock *Merge = B.GetInsertBlock();
  auto *Switch = SwitchInst::Create(State, Merge, States);
  ReplaceInstWithInst(Old, Switch);
  PHINode *Next = PHINode::Create(State->getType(), States + 1, "state.next",
                                  Merge->begin());
  Next->addIncoming(B.Rng.oneIn(2) ? State : B.getInt32(0),
                    Switch->getParent());
  for (const unsigned N : seq(States)) {
    auto *Case =
        BasicBlock::Create(B.getContext(), "case", &B.function(), Merge);
    Instruction *End = BranchInst::Create(Merge, Case);
    Switch->addCase(B.getInt32(N), Case);
    Next->addIncoming(State, Case);
    B.edgesChanged();
    B.at(End, [&] {
      if (!B.Rng.oneIn(3))
        phaseStatement(B);
      Value *Chosen = B.Rng.oneIn(8) ? State : nextState(B, States);
      Next->setIncomingValueForBlock(End->getParent(), Chosen);
    });
  }
  return Next;
}

void buildStateMachine(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NoFork, 80}, {Ingredient::Scopes, 30}});
  const unsigned States = Rng.between(2, 3);
  Value *First = nextState(B, States);
  countedLoop(B, [&] {
    Value *Here = B.cursor();
    carry(B, First, "state", [&](Value *State) {
      return B.at(cast<Instruction>(Here), [&] {
        if (Rng.oneIn(2))
          phaseStatement(B);
        return transition(B, State, States);
      });
    });
    if (Rng.oneIn(3))
      phaseStatement(B);
  });
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
