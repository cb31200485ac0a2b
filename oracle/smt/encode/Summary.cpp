// A loop for all its trip counts.
//
// What is true of every iteration is true of any that we pick, so a few picked
// ones give a formula that every real run satisfies: the iterations that a
// claim is about, the first, the last two, and those that the subject hints at.
// Each comes back to the header unless it is the last, and none has UB.
//
// A trial iteration, started from variables, shows what changes from one
// iteration to the next. A phi that steps by an invariant gets its closed form.
// Whatever else changes is an arbitrary function of the iteration's number.

#include "oracle/smt/encode/Summary.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace llvm;

namespace ptrfuzz::smt {

Scalar Encoder::anything(Type *Leaf, const Twine &Name, ArrayRef<Term> Key) {
  Scalar S{T.apply(Name, widthOf(Leaf, DL), Key),
           T.apply(Name + ".poison", 1, Key)};
  if (!Leaf->isPointerTy())
    return S;
  S.From = W.unknownObject(Name, Key, Leaf->getPointerAddressSpace());
  if (unsigned Index = DL.getIndexTypeSizeInBits(Leaf);
      Index < S.Bits.width()) {
    S.Top = T.apply(Name + ".top", S.Bits.width() - Index, Key);
    S.Bits = T.apply(Name, Index, Key);
  }
  return S;
}

void Encoder::findRecurrences(Summary &S) {
  SaveAndRestore Discarded(Out);
  SaveAndRestore Exits(Pending);
  SaveAndRestore Objects(W.Roots);
  SaveAndRestore Cells(H.Inputs);
  SaveAndRestore Unseen(Background, true);

  Term Number = T.fresh(Exact);
  Edge Start{T.truth(true), {H.unknown(Number), S.Entry.Then.Slots}};
  for (const State::Kind Counter : {State::Kind::Calls, State::Kind::Volatiles})
    Start.Then.Slots[{Counter, 0}] = T.fresh(32);
  for (const PHINode &Phi : S.L.getHeader()->phis()) {
    Row &Value = Start.Phis.emplace_back();
    for (Type *Leaf : leafTypes(Phi.getType()))
      Value.push_back(anything(Leaf, "trial" + Twine(T.nextId()), {}));
  }
  // What has escaped or is dead decides what a load yields. So if an iteration
  // changes that, the trial is repeated without knowing it.
  Edge Back;
  std::set<State::Slot> Unknown;
  for (bool Again = true; std::exchange(Again, false);) {
    Back = iterate(S.L, Start, Number);
    if (Back.Taken.isZero() || !Refused.empty())
      Back = Start;
    for (const auto &[Slot, Value] : Back.Then.Slots)
      if (is_contained({State::Kind::Escaped, State::Kind::Dormant},
                       Slot.first) &&
          Value != Start.Then.get(T, Slot.first, Slot.second) &&
          Unknown.insert(Slot).second) {
        Start.Then.Slots[Slot] = T.fresh(1);
        Again = true;
      }
  }

  S.Writes = Back.Then.Memory != Start.Then.Memory;
  for (const auto &[Slot, Value] : Back.Then.Slots)
    if (Value != Start.Then.get(T, Slot.first, Slot.second)) {
      S.ChangingSlots.emplace_back(Slot, Value.width());
      // The trial made a scope's first declaration. Later iterations make more.
      if (Slot.first == State::Kind::Declared)
        S.ChangingSlots.push_back({{State::Kind::Epoch, Slot.second}, 32});
    }

  const BasicBlock *Latch = S.L.getLoopLatch();
  for (auto [Phi, Before, After] :
       zip(S.L.getHeader()->phis(), Start.Phis, Back.Phis)) {
    S.Phis.emplace_back();
    for (auto [Old, New] : zip(Before, After)) {
      Recurrence &R = S.Phis.back().emplace_back();
      R.KeepsPoison = New.Poison == Old.Poison;
      R.KeepsObject = New.From == Old.From && New.Top == Old.Top;
      if (Term Step = New.Bits - Old.Bits; S.isInvariant(Step))
        R.Step = Step;
      const auto *Next =
          Latch ? dyn_cast<Operator>(Phi.getIncomingValueForBlock(Latch))
                : nullptr;
      if (!R.Step.exists() || Before.size() != 1 || !Next ||
          Next->getNumOperands() != 2 || Next->getOperand(0) != &Phi ||
          !isa<AddOperator, SubOperator, GEPOperator>(Next))
        continue;
      Scalar Other = valueOf(*Next->getOperand(1))[0];
      if (S.isInvariant(Other)) {
        R.Increment = Next;
        R.Operands = {Old, Other};
      }
    }
  }
}

// Steps all go one way, so some step broke a flag iff the first did, or all of
// them together would.
Term Encoder::poisonAt(const Recurrence &R, const Scalar &Start, Term Number) {
  unsigned Width = Start.Bits.width();
  unsigned Wide = std::max(Exact, Width + 72);
  auto End = [&](bool SignedStart, Term Step, bool SignedStep) {
    Term Distance =
        (SignedStep ? sext(Step, Wide) : zext(Step, Wide)) * zext(Number, Wide);
    Term From = SignedStart ? sext(Start.Bits, Wide) : zext(Start.Bits, Wide);
    return isa<SubOperator>(R.Increment) ? From - Distance : From + Distance;
  };
  Term Moved = !isZero(Number);
  Term Poison =
      Start.Poison ||
      (Moved && computeLane(*R.Increment, {Start, R.Operands[1]}).Poison);
  if (const auto *G = dyn_cast<GEPOperator>(R.Increment)) {
    Term Address = End(false, R.Step, true);
    if (G->hasNoUnsignedWrap())
      Poison = Poison || !fits(End(false, R.Step, false), Width, false);
    if (G->hasNoUnsignedSignedWrap())
      Poison = Poison || !fits(Address, Width, false);
    if (G->isInBounds())
      Poison =
          Poison || (Moved && !isZero(R.Step) &&
                     (!inRange(Address, Start.From.Low, Start.From.High + 1) ||
                      (W.isWild(Start.From) && T.fresh(1))));
    return Poison;
  }
  const auto *Flags = cast<OverflowingBinaryOperator>(R.Increment);
  for (bool Signed : {false, true})
    if (Signed ? Flags->hasNoSignedWrap() : Flags->hasNoUnsignedWrap())
      Poison = Poison ||
               !fits(End(Signed, R.Operands[1].Bits, Signed), Width, Signed);
  return Poison;
}

Encoder::Edge Encoder::startOf(const Summary &S, Term Number, Term Active) {
  Edge Start = S.Entry;
  Start.Taken = S.Entry.Taken && Active;
  Term First = isZero(Number);
  if (First.isTrue())
    return Start;

  std::string Name = "loop" + std::to_string(S.Id);
  if (S.Writes)
    Start.Then.Memory = H.unknown(T.apply(Name + ".memory", 32, Number));
  for (auto [Slot, Width] : S.ChangingSlots)
    Start.Then.Slots[Slot] =
        ite(First, S.Entry.Then.get(T, Slot.first, Slot.second),
            T.apply(formatv("{0}.slot{1}.{2}", Name,
                            static_cast<unsigned>(Slot.first), Slot.second),
                    Width, Number));

  for (auto [Index, Phi, Value, Recurrences] :
       enumerate(S.L.getHeader()->phis(), Start.Phis, S.Phis))
    for (auto [Lane, Leaf, Now, R] :
         enumerate(leafTypes(Phi.getType()), Value, Recurrences)) {
      Scalar Later =
          anything(Leaf, formatv("{0}.phi{1}.{2}", Name, Index, Lane), Number);
      if (R.KeepsPoison)
        Later.Poison = Now.Poison;
      if (R.KeepsObject) {
        Later.From = Now.From;
        Later.Top = Now.Top;
      }
      Later = ite(First, Now, Later);
      if (R.Increment)
        Later.Poison = poisonAt(R, Now, Number);
      if (R.Step.exists())
        Later.Bits = Now.Bits + R.Step * zext(Number, R.Step.width());
      Now = Later;
    }
  return Start;
}

/// Runs iteration \p Number if \p Active, and returns whether it comes back.
/// Only if it \p Leaves do its exits and values count for the code that
/// follows.
Term Encoder::sample(const Summary &S, Term Number, Term Active, bool Leaves,
                     bool Shown) {
  auto Exits = Leaves ? decltype(Pending)() : Pending;
  SaveAndRestore Unseen(Background, Background || !Shown);
  Term Back = iterate(S.L, startOf(S, Number, Active), Number).Taken;
  if (!Leaves)
    Pending = std::move(Exits);
  return Back;
}

// An access that runs in every iteration, with a constant stride, cannot wrap
// around the address space: it would have to leave its object on the way.
void Encoder::confineWalks(const Summary &S, size_t FirstAccess) {
  const BasicBlock *Latch = S.L.getLoopLatch();
  if (!Latch)
    return;
  DominatorTree Tree(const_cast<Function &>(F));
  ArrayRef<Touch> Accesses = ArrayRef(Out.Accesses).drop_front(FirstAccess);
  SmallPtrSet<const Instruction *, 8> Seen;
  for (const Touch &A : Accesses) {
    if (A.Background || !isa<LoadInst, StoreInst>(A.Inst) ||
        !Seen.insert(A.Inst).second || !S.isInvariant(A.At.From) ||
        !Tree.dominates(A.Inst->getParent(), Latch))
      continue;
    Term Bits = A.At.Narrow;
    Term Number = zext(A.Iteration, Bits.width());
    APInt Stride(Bits.width(), Bits == Number);
    if (Bits->What == Kind::Sum)
      for (auto [Atom, Factor] : zip(Bits->Operands, drop_begin(Bits->Numbers)))
        if (Atom == Number)
          Stride = Factor;
    Term Start = Bits - Number * Stride;
    if (Stride.isZero() || !S.isInvariant(Start))
      continue;
    Term Small = slt(A.At.From.High - A.At.From.Low,
                     T.constant(APInt::getOneBitSet(Exact, Bits.width() - 1)));
    for (const Touch &B : Accesses)
      if (B.Inst == A.Inst)
        Out.Facts.push_back(
            implies(B.Reached && Small,
                    fits(zext(Start, Exact) + B.Iteration * Stride.sext(Exact),
                         Bits.width(), false)));
  }
}

void Encoder::summarize(const Loop &L, const Edge &Entry,
                        const Listener::Focus &Focus) {
  Summary S{L, Entry, T.nextId()};
  findRecurrences(S);
  if (!Refused.empty())
    return;
  Term Always = T.truth(true);
  auto Variable = [&] { return zext(T.fresh(64, UINT64_MAX), Exact); };
  Term Last = Variable();
  Out.Counters.push_back(Last);
  auto Pick = [&](Term Number, Term Active, bool Shown) {
    Term Back = sample(S, Number, Active, false, Shown);
    Out.Facts.push_back(
        implies(Entry.Taken && Active, eq(Back, slt(Number, Last))));
  };
  Term Previous = Last + -1;

  // No claim is about this loop's iterations, so any one stands for all. The
  // code that follows the loop runs if that one happens to be the last.
  if (Focus.Iterations == 0) {
    if (!Background)
      Pick(Previous, !isZero(Last), false);
    Out.Unfinished.push_back(sample(S, Last, Always, true, true));
    return;
  }

  size_t FirstAccess = Out.Accesses.size();
  Term Earlier = Variable();
  Out.Facts.push_back(sle(Earlier, Last));
  Pick(Earlier, Always, true);
  if (Focus.Iterations > 1) {
    Term Later = Variable();
    Out.Facts.push_back(sle(Later, Last));
    Pick(Later, slt(Earlier, Later), true);
  }
  Pick(W.exact(0), Always, false);
  Pick(Previous, !isZero(Last), false);
  for (Term Hint : Focus.Hints) {
    // All that counts here is whether the loop can get past it.
    Term Number = zext(Hint, Exact);

    Term Back;
    {
      SaveAndRestore Discarded(Out);
      Back = sample(S, Number, Always, false, false);
    }
    Out.Facts.push_back(Back || !Entry.Taken || sle(Last, Number));
  }
  Out.Facts.push_back(!sample(S, Last, Always, true, false));
  confineWalks(S, FirstAccess);
}

} // namespace ptrfuzz::smt
