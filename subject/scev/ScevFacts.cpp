#include "subject/scev/ScevFacts.h"
#include "ir/Markers.h"
#include "ir/Names.h"
#include "subject/Adapters.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

ScevFacts::ScevFacts(Answer &A)
    : Dominators(*A.Result), Loops(Dominators), A(A),
      Out(A.Result->front().getTerminator()) {
  Out.DivisionMayPoison = true;
  SetVector<Loop::Edge> Edges;
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<Loop::Edge> Own;
    L->getExitEdges(Own);
    Edges.insert_range(Own);
  }
  for (const auto &[From, To] : Edges) {
    if (!isa<BranchInst, SwitchInst>(From->getTerminator()))
      continue;
    BasicBlock *Exit =
        BasicBlock::Create(From->getContext(), "left", A.Result, To);
    BranchInst::Create(To, Exit);
    // A switch may have several edges to one block, and they become one.
    for (auto Left = llvm::count(successors(From), To); Left > 1; --Left)
      To->removePredecessor(From, /*KeepOneInputPHIs=*/true);
    To->replacePhiUsesWith(From, Exit);
    From->getTerminator()->replaceSuccessorWith(To, Exit);
  }
  Dominators.recalculate(*A.Result);
  Loops.releaseMemory();
  Loops.analyze(Dominators);
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    L->getUniqueExitBlocks(Exits[L]);
    erase_if(Exits[L], [](BasicBlock *Exit) {
      return Exit->isEHPad() || !Exit->getUniquePredecessor();
    });
    Out.counterOf(L);
  }
  for (Instruction &I : instructions(*A.Result))
    if (!I.isTerminator() && !isa<CatchSwitchInst>(I.getParent()->back()) &&
        !I.getParent()->getTerminatingMustTailCall())
      Followers[&I] = isa<PHINode>(I) ? &*I.getParent()->getFirstInsertionPt()
                                      : I.getNextNode();
}

bool ScevFacts::isAvailable(const ScevTree &T) const {
  const Instruction *Here = &*B.GetInsertPoint();
  return (!T.Leaf || Dominators.dominates(T.Leaf, Here)) &&
         (!T.Of ||
          Dominators.dominates(T.Of->getHeader(), Here->getParent())) &&
         all_of(T.Operands,
                [&](const ScevTree &Each) { return isAvailable(Each); });
}

bool ScevFacts::moveBehind(Instruction &I, const ScevTree *T) {
  Instruction *Next = Followers.lookup(&I);
  if (!Next || !Dominators.isReachableFromEntry(I.getParent()))
    return false;
  B.SetInsertPoint(Next);
  B.SetCurrentDebugLocation(I.getDebugLoc());
  return !T || isAvailable(*T);
}

Value *ScevFacts::asInteger(Value *V) {
  return V->getType()->isPointerTy()
             ? emitAddress(B, V,
                           A.Owner->getDataLayout().getIndexType(V->getType()))
             : V;
}

void ScevFacts::holds(Rank R, Value *Condition, ArrayRef<Value *> Shown,
                      const Twine &Kind, const Value &About,
                      const Twine &Text) {
  SmallVector<Value *, 4> Operands{B.getInt8(R), Condition};
  append_range(Operands, Shown);
  emitMarker(B, Marker::Holds, Operands,
             (Kind + " of " + nameOf(About) + ": " + Text).str());
  A.What = Answer::Kind::Claims;
}

// `nuw` and `nsw` say that the result is the same in a type that is wide
// enough. `nw` says that a recurrence has not come all the way round.
void ScevFacts::checkFlag(const ScevTree &T, ArrayRef<Value *> Operands,
                          SCEV::NoWrapFlags Flag, Instruction &Owner) {
  const bool Signed = Flag == SCEV::FlagNSW;
  const unsigned Width = A.Owner->getDataLayout().getTypeSizeInBits(
      T.Ty->isPointerTy() ? A.Owner->getDataLayout().getIndexType(T.Ty) : T.Ty);
  const unsigned Bits = T.Of                  ? Width + 66
                        : T.Kind == scMulExpr ? Width * Operands.size()
                                              : Width + Operands.size();
  auto Widen = [&](Value *V) {
    return B.CreateIntCast(asInteger(V), B.getIntNTy(Bits), Signed, "scev");
  };
  Value *Exact = nullptr;
  if (T.Of) {
    Value *Step = Flag == SCEV::FlagNW
                      ? B.CreateBinaryIntrinsic(Intrinsic::abs, Operands[1],
                                                B.getFalse(), {}, "scev")
                      : Operands[1];
    Step = Widen(Step);
    Exact = B.CreateMul(
        Step, B.CreateZExt(Out.counterOf(T.Of), Step->getType(), "scev"),
        "exact");
    if (Flag != SCEV::FlagNW)
      Exact = B.CreateAdd(Widen(Operands[0]), Exact, "exact");
  } else {
    Exact = Widen(Operands[0]);
    for (Value *Next : Operands.drop_front())
      Exact = B.CreateBinOp(T.Kind == scMulExpr ? Instruction::Mul
                                                : Instruction::Add,
                            Exact, Widen(Next), "exact");
  }
  Value *Shifted =
      Signed
          ? B.CreateAdd(Exact, B.getInt(APInt::getOneBitSet(Bits, Width - 1)),
                        "scev")
          : Exact;
  const char *Name = Signed ? "nsw" : Flag == SCEV::FlagNUW ? "nuw" : "nw";
  holds(Flags,
        B.CreateICmpULT(Shifted, B.getInt(APInt::getOneBitSet(Bits, Width)),
                        "fits"),
        {&Owner, Exact},
        Twine(Name) + (T.Of                  ? "-recurrence"
                       : T.Kind == scMulExpr ? "-product"
                                             : "-sum"),
        Owner, T.Text);
  addFeature(A, "flag", Flag, T.kinds());
}

Value *ScevFacts::write(const ScevTree &T, Instruction *Owner) {
  if (Value *Known = Written.lookup({T.Text, T.Ty}); Known && Owner)
    if (const auto *I = dyn_cast<Instruction>(Known);
        !I || Dominators.dominates(I, &*B.GetInsertPoint()))
      return Known;
  SmallVector<Value *, 4> Operands;
  for (const ScevTree &Each : T.Operands)
    Operands.push_back(write(Each, Owner));
  // Of a recurrence that is not affine, the flags have no settled meaning.
  for (const auto Flag : {SCEV::FlagNUW, SCEV::FlagNSW, SCEV::FlagNW})
    if (Owner && ScalarEvolution::hasFlags(T.Flags, Flag) &&
        (T.Of ? Operands.size() == 2 : Flag != SCEV::FlagNW))
      checkFlag(T, Operands, Flag, *Owner);
  Value *Result = T.combine(Operands, Out);
  if (Owner)
    Written[{T.Text, T.Ty}] = Result;
  return Result;
}

void ScevFacts::expression(Instruction &I, const ScevTree &T) {
  if (T.Leaf == &I || !moveBehind(I, &T))
    return;
  // Its flags were last checked for another value, which may have been poison.
  Written.erase({T.Text, T.Ty});
  Value *Claimed = write(T, &I);
  holds(Expressions, B.CreateICmpEQ(&I, Claimed, "same"), {&I, Claimed},
        Twine(I.getOpcodeName()) + "-expression", I, T.Text);
  addFeature(A, "expression", I.getOpcode(), T.kinds());
}

void ScevFacts::range(Instruction &I, const ConstantRange &R, StringRef Text) {
  if (R.isFullSet() || !moveBehind(I))
    return;
  Value *Above = B.CreateSub(asInteger(&I), B.getInt(R.getLower()), "scev");
  holds(Ranges,
        B.CreateICmpULT(Above, B.getInt(R.getUpper() - R.getLower()), "inside"),
        &I, "range", I, Text);
}

void ScevFacts::exitValue(Instruction &I, const ScevTree &T) {
  for (BasicBlock *Exit : Exits.lookup(Loops.getLoopFor(I.getParent()))) {
    B.SetInsertPoint(Exit->getTerminator());
    if (!Dominators.dominates(&I, Exit) || !isAvailable(T))
      continue;
    Value *Claimed = write(T, nullptr);
    holds(ExitValues, B.CreateICmpEQ(&I, Claimed, "same"), {&I, Claimed},
          "exit-value", I, T.Text);
  }
}

/// The comparison that keeps \p L going, which decides how LLVM counts.
static StringRef testOf(const Loop &L) {
  const BasicBlock *Exiting = L.getExitingBlock();
  const auto *Branch =
      Exiting ? dyn_cast<BranchInst>(Exiting->getTerminator()) : nullptr;
  const auto *Test =
      Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  if (!Test)
    return "compound";
  CmpInst::Predicate Stays = L.contains(Branch->getSuccessor(0))
                                 ? Test->getPredicate()
                                 : Test->getInversePredicate();
  if (L.isLoopInvariant(Test->getOperand(0)))
    Stays = CmpInst::getSwappedPredicate(Stays);
  if (ICmpInst::isEquality(Stays))
    return "equality";
  return ICmpInst::isLT(Stays) || ICmpInst::isLE(Stays) ? "upward" : "downward";
}

void ScevFacts::count(const Loop &L, Count How, const ScevTree &T,
                      StringRef Text) {
  BasicBlock *Header = L.getHeader();
  if (Header->getFirstInsertionPt() == Header->end())
    return;
  B.SetInsertPoint(Header->getFirstInsertionPt());
  if (!isAvailable(T))
    return;
  const std::string Kind =
      (testOf(L) + (How == Count::AtMost ? "-max-count" : "-count")).str();
  Type *Wide = B.getIntNTy(std::max(64U, T.Ty->getIntegerBitWidth()));
  Value *Taken = B.CreateZExt(Out.counterOf(&L), Wide, "iteration");
  Value *Claimed = B.CreateZExt(write(T, nullptr), Wide, "count");
  holds(How == Count::AtMost ? MaxCounts : Counts,
        B.CreateICmpULE(Taken, Claimed, "within"), {Taken, Claimed}, Kind,
        *Header, Text);
  addFeature(A, Kind, T.kinds());
  if (How == Count::AtMost)
    return;
  for (BasicBlock *Exit : Exits.lookup(&L)) {
    B.SetInsertPoint(Exit->getTerminator());
    Value *Right = B.CreateICmpEQ(Taken, Claimed, "same");
    if (How == Count::ExactOrZero)
      Right = B.CreateOr(Right, B.CreateIsNull(Taken, "none"), "same");
    holds(Counts, Right, {Taken, Claimed}, Kind, *Header, Text);
  }
}

void ScevFacts::tripMultiple(const Loop &L, uint64_t Factor, StringRef Text) {
  if (Factor < 2)
    return;
  for (BasicBlock *Exit : Exits.lookup(&L)) {
    B.SetInsertPoint(Exit->getTerminator());
    Value *Trips = B.CreateAdd(Out.counterOf(&L), B.getInt64(1), "trips");
    holds(Flags,
          B.CreateIsNull(B.CreateURem(Trips, B.getInt64(Factor), "scev"),
                         "divides"),
          Trips, "trip-multiple", *L.getHeader(), Text);
  }
}

} // namespace ptrfuzz
