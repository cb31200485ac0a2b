// Counted loops, the values that they carry, and their other exits.

#include "gen/parts/Parts.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace ptrfuzz::gen {
namespace {

/// `for (iv = Start; iv Predicate End; iv += Step)`
struct Range {
  Value *Start;
  Value *End;
  Value *Step;
  CmpInst::Predicate Predicate;
};

} // namespace

static Range chooseRange(Builder &B, StringRef Prefix, bool Huge) {
  Type *Ty = B.wants(Ingredient::NarrowCounter) ? narrowType(B) : B.indexType();
  const int64_t Stride =
      B.wants(Ingredient::WideStep) ? B.Rng.pick({2, 2, 3, 4, 8}) : 1;
  Value *Low = integer(Ty, 0);
  Value *High = nullptr;
  if (Huge) {
    High = extremeConstant(B, Ty);
  } else if (B.Bound && B.Bound->getType() == Ty && Prefix.empty()) {
    High = B.Bound;
  } else if (B.wants(Ingredient::ConstantTripCount)) {
    High = integer(Ty, Stride * B.Rng.pick({1, 2, 3, 4, 4, 5, 8, 15}));
  } else {
    High = B.addParameter(Ty, Prefix.empty() ? "n" : "rows");
    if (B.wants(Ingredient::OffsetStart))
      Low = uniformIndex(B, Ty);
  }
  Range R{Low, High, integer(Ty, Stride), CmpInst::ICMP_NE};
  if (Stride > 1 || B.Rng.oneIn(2))
    R.Predicate = B.Rng.pick({CmpInst::ICMP_SLT, CmpInst::ICMP_ULT});
  if (!Huge && B.wants(Ingredient::CountDown))
    return {High, Low, integer(Ty, -Stride),
            R.Predicate == CmpInst::ICMP_NE ? R.Predicate : CmpInst::ICMP_SGT};
  if (B.wants(Ingredient::SymbolicStep)) {
    R.Step = B.parameter(Ty, "step");
    // Only a step that cannot be zero gives a trip count. This one may be
    // poison.
    if (R.Predicate != CmpInst::ICMP_NE)
      R.Step = B.CreateNUWAdd(
          B.CreateAnd(B.CreateNUWAdd(R.Step, integer(Ty, 1), "step"), 3,
                      "step"),
          integer(Ty, 1), "step");
  }
  return R;
}

static void emitLoop(Builder &B, const Range &R, Action Body, StringRef Prefix,
                     bool NeedsExit) {
  const bool TopTest = B.wants(Ingredient::TopTest);
  BasicBlock *Before = B.split(Prefix + "loop")->getParent();
  BasicBlock *Header = B.GetInsertBlock();
  Instruction *End = B.split(Prefix + "exit");
  BasicBlock *Exit = B.GetInsertBlock();

  Instruction *Next = B.at(End, [&] {
    PHINode *Counter = B.CreatePHI(R.Start->getType(), 2, Prefix + "iv");
    BasicBlock *Latch = Header;
    if (TopTest) {
      Latch = BasicBlock::Create(B.getContext(), Prefix + "body", &B.function(),
                                 Exit);
      B.CreateCondBr(B.CreateICmp(R.Predicate, Counter, R.End, "more"), Latch,
                     Exit);
      B.SetInsertPoint(Latch);
    }
    auto *Sum =
        cast<Instruction>(B.CreateAdd(Counter, R.Step, Prefix + "iv.next"));
    withFlags(B, Sum);
    // Without the flag that matches the test, the trip count is often unknown.
    if (R.Predicate != CmpInst::ICMP_NE && !B.Rng.oneIn(4)) {
      if (CmpInst::isSigned(R.Predicate))
        Sum->setHasNoSignedWrap();
      else
        Sum->setHasNoUnsignedWrap();
    }
    if (TopTest)
      B.CreateBr(Header);
    else
      B.CreateCondBr(B.CreateICmp(R.Predicate, Sum, R.End, "more"), Header,
                     Exit);
    Counter->addIncoming(R.Start, Before);
    Counter->addIncoming(Sum, Latch);
    return Sum;
  });
  End->eraseFromParent();
  B.edgesChanged();

  B.at(Next, [&] {
    Body();
    // An exit from the outer loop alone leaves the inner one regular.
    if (NeedsExit || B.wants(Ingredient::DataExit) ||
        (!B.loop()->isInnermost() && B.wants(Ingredient::OuterExit)))
      dataExit(B);
    if (B.wants(Ingredient::LoopHints))
      addLoopHints(B, *B.loop());
  });
}

void countedLoop(Builder &B, Action Body, StringRef Prefix) {
  // No run reaches a huge bound: it only sets the maximum trip count.
  const bool Huge = B.wants(Ingredient::HugeTripCount);
  const Range R = chooseRange(B, Prefix, Huge);
  auto Emit = [&] { emitLoop(B, R, Body, Prefix, Huge); };
  if (B.wants(Ingredient::EntryGuard))
    guard(B, B.CreateICmp(R.Predicate, R.Start, R.End, "any"), Emit);
  else
    Emit();
}

void twinLoops(Builder &B, Action Body, Action Between) {
  const Range R = chooseRange(B, "", /*Huge=*/false);
  emitLoop(B, R, Body, "", /*NeedsExit=*/false);
  Between();
  emitLoop(B, R, Body, "second.", /*NeedsExit=*/false);
}

PHINode *counterOf(const Loop *L) {
  if (!L)
    return nullptr;
  for (PHINode &Phi : L->getHeader()->phis())
    for (Value *Arm : Phi.incoming_values()) {
      const auto *Next = dyn_cast<BinaryOperator>(Arm);
      if (Next && Phi.getType()->isIntegerTy() &&
          !Phi.getType()->isIntegerTy(1) && Next->getOperand(0) == &Phi &&
          L->isLoopInvariant(Next->getOperand(1)))
        return &Phi;
    }
  return nullptr;
}

bool controlsLoop(Builder &B, Instruction &I) {
  const Loop *L = B.at(&I, [&] { return B.loop(); });
  if (const PHINode *Counter = counterOf(L))
    if (&I == Counter || is_contained(Counter->incoming_values(), &I))
      return true;
  if (!L || !I.getType()->isIntegerTy(1))
    return false;
  return any_of(I.users(), [&](User *U) {
    auto &Next = *cast<Instruction>(U);
    if (!L->contains(&Next))
      return false;
    if (Next.isTerminator())
      return L->isLoopExiting(Next.getParent());
    return !isa<PHINode>(Next) && controlsLoop(B, Next);
  });
}

Value *carry(Builder &B, Value *First, const Twine &Name,
             function_ref<Value *(Value *)> Next) {
  const Loop *L = B.loop();
  if (!L || !L->getLoopLatch())
    return First;
  BasicBlock *Header = L->getHeader();
  Instruction *BackEdge = L->getLoopLatch()->getTerminator();
  PHINode *Phi =
      PHINode::Create(First->getType(), 2, Name, Header->getFirstNonPHIIt());
  for (BasicBlock *From : predecessors(Header))
    Phi->addIncoming(First, From);
  Value *Later = B.at(BackEdge, [&] { return Next(Phi); });
  Phi->setIncomingValueForBlock(BackEdge->getParent(), Later);
  return Phi;
}

void copyAtUnknownDistance(Builder &B) {
  Value *Base = base(B);
  Value *From = element(B, Base, resize(B, indexSeed(B), B.indexType()));
  load(B, From, B.ElementTy);
  store(B, element(B, From, B.parameter(B.indexType(), "gap")), B.ElementTy);
}

void reduction(Builder &B) {
  Type *Ty = B.ElementTy->isIntegerTy() ? B.ElementTy : B.getInt32Ty();
  Value *Term = load(B, address(B), Ty);
  carry(B, integer(Ty, 0), "acc", [&](Value *Sum) {
    Value *Next = B.CreateAdd(Sum, Term, "acc.next");
    B.CreateAlignedStore(Next, base(B), Align(1));
    return Next;
  });
}

void dataExit(Builder &B) {
  Value *Condition = loadedCondition(B);
  const Loop *L = B.loop();
  BasicBlock *Latch = L ? L->getLoopLatch() : nullptr;
  auto *Test = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  if (!Test || !Test->isConditional() || B.Rng.oneIn(2) ||
      !B.dominators().dominates(Condition, Test)) {
    sideExit(B, Condition, [] {});
    return;
  }
  const bool GoesOn = Test->getSuccessor(0) == L->getHeader();
  Test->setCondition(B.at(Test, [&] {
    const auto Opcode = GoesOn ? Instruction::And : Instruction::Or;
    return B.Rng.oneIn(3)
               ? B.CreateLogicalOp(Opcode, Test->getCondition(), Condition,
                                   "both")
               : B.CreateBinOp(Opcode, Test->getCondition(), Condition, "both");
  }));
}

void addLoopHint(const Loop &L, StringRef Name, Constant *Setting) {
  LLVMContext &Context = Setting->getContext();
  SmallVector<Metadata *> Hints{nullptr};
  if (const MDNode *Old = L.getLoopID())
    append_range(Hints, drop_begin(Old->operands()));
  Hints.push_back(MDNode::get(Context, {MDString::get(Context, Name),
                                        ConstantAsMetadata::get(Setting)}));
  MDNode *ID = MDNode::getDistinct(Context, Hints);
  ID->replaceOperandWith(0, ID);
  L.setLoopID(ID);
}

void addLoopHints(Builder &B, const Loop &L) {
  L.setLoopID(nullptr);
  addLoopHint(L, "llvm.loop.vectorize.width",
              B.getInt32(B.Rng.pick({2, 4, 8})));
  if (B.Rng.oneIn(2))
    addLoopHint(L, "llvm.loop.interleave.count",
                B.getInt32(B.Rng.pick({1, 2, 4})));
}

} // namespace ptrfuzz::gen
