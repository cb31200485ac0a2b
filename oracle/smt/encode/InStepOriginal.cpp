// The original's side of a proof by induction.

#include "oracle/smt/encode/InStep.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Ordinals only name events and keep them in order, so a few will do for all
/// those of the earlier iterations.
static constexpr uint64_t MaxEarlierEvents = 1 << 20;

static Term anyNumber(Terms &T) { return zext(T.fresh(64, UINT64_MAX), Exact); }

Encoder::Edge InStep::startOf(Encoder &E, const Summary &S, Term Number,
                              Term Taken) const {
  Edge Start = E.startOf(S, Number, E.T.truth(true));
  Start.Taken = Taken;
  for (const State::Kind Counter : {State::Kind::Calls, State::Kind::Volatiles})
    if (const Term Before = S.Entry.Then.get(E.T, Counter);
        Start.Then.get(E.T, Counter) != Before)
      Start.Then.Slots[{Counter, 0}] =
          Before + E.T.apply(formatv("earlier{0}.{1}", S.Id, unsigned(Counter)),
                             32, Number, MaxEarlierEvents);
  return Start;
}

/// Only the last of the \p Count iterations may leave the loop.
Encoder::Edge InStep::iterate(Encoder &E, const Loop &L, const Edge &Start,
                              Term Number, unsigned Count) {
  Edge Next = Start;
  for (unsigned I = 0; I < Count && !Next.Taken.isZero(); ++I) {
    const Term Runs = Next.Taken;
    auto Exits = E.Pending;
    Next = E.iterate(L, std::move(Next), Number + I);
    if (I + 1 < Count) {
      E.Pending = std::move(Exits);
      require(E, implies(Runs, Next.Taken));
    }
  }
  return Next;
}

/// Returns whether that iteration comes back.
Term InStep::lookAhead(Encoder &E, const Loop &L, const Edge &Start,
                       Term Number) {
  Term Back;
  aside(E, Stretch::Ahead,
        [&] { Back = iterate(E, L, Start, Number, 1).Taken; });
  return Back;
}

// A run-time check covers all iterations, and is right only since the last of
// them has no UB. Returns its number.
Term InStep::assumeEnd(Encoder &E, const Summary &S) {
  const Term Last = anyNumber(E.T);
  const Edge Final = startOf(E, S, Last, S.Entry.Taken);
  E.Out.Facts.push_back(!lookAhead(E, S.L, Final, Last));
  const Edge Previous =
      startOf(E, S, Last + -1, S.Entry.Taken && !isZero(Last));
  E.Out.Facts.push_back(
      implies(Previous.Taken, lookAhead(E, S.L, Previous, Last + -1)));
  return Last;
}

/// \p First is the number of the original's iteration at which \p V begins.
void InStep::runPhase(Encoder &E, const Summary &S, const Loop *Output,
                      Term First, Visit &V) {
  const Phase &Own = Plan.Phases.find(Output)->second;
  const APInt Factor(Exact, Own.Factor);
  Term Taken = V.Entry.Taken;
  for (const Term Condition : {V.Enters, V.InRange})
    Taken = Condition.exists() ? Taken && Condition : Taken;

  V.Number = anyNumber(E.T);
  if (Plan.NeedsEarlier) {
    V.EarlierNumber = anyNumber(E.T);
    const Term Number = First + V.EarlierNumber * Factor;
    V.Earlier = startOf(E, S, Number, Taken && slt(V.EarlierNumber, V.Number));
    V.Accesses.first = E.Out.Accesses.size();
    V.Calls.first = E.Out.Calls.size();
    Around.emplace_back(Output, true);
    aside(E, Stretch::Earlier, [&] {
      const Term Back = iterate(E, S.L, V.Earlier, Number, Own.Factor).Taken;
      E.Out.Facts.push_back(implies(V.Earlier.Taken, Back));
    });
    Around.pop_back();
    V.Accesses.second = E.Out.Accesses.size();
    V.Calls.second = E.Out.Calls.size();
  }

  const Term Number = First + V.Number * Factor;
  V.Start = startOf(E, S, Number, Taken);
  if (V.IsCurrent && !V.Enters.exists() && S.Writes && Plan.NeedsEarlier)
    Begun.push_back(&V);
  Around.emplace_back(Output, false);
  V.Back = iterate(E, S.L, V.Start, Number, Own.Factor);
  Around.pop_back();

  SmallPtrSet<const Instruction *, 8> Seen;
  for (Touch Store : reverse(E.Out.Accesses))
    if (Store.Write && Store.Of != Stretch::Ahead && !Store.Background &&
        Seen.insert(Store.Inst).second && S.isInvariant(Store.At.Address) &&
        S.isInvariant(Store.At.From) && S.isInvariant(Store.Size)) {
      if (S.L.contains(Store.Inst))
        Store.Reached = E.T.truth(true);
      V.Stores.push_back(Store);
    }
  if (V.IsCurrent && any_of(Own.Invariants, [&](ArrayRef<Invariant> Tried) {
        return !Tried.empty() && (!isa<PHINode>(Tried[0]) ||
                                  Tried[0]->getParent() != S.L.getHeader());
      }))
    lookAhead(E, S.L, V.Back, Number + 1);
}

void InStep::encodeOriginal(Encoder &E, const Loop &L, const Edge &Entry) {
  if (E.Part == Stretch::Ahead) {
    const SaveAndRestore Unseen(E.Background, true);
    return E.summarize(L, Entry, {});
  }
  Summary S{L, Entry, E.T.nextId()};
  E.findRecurrences(S);
  if (!E.Refused.empty())
    return;
  SmallVector<const Loop *, 3> Outputs;
  bool Vectorized = false;
  for (const auto &[Output, Own] : Plan.Phases)
    if (Own.Original == &L &&
        Output->getParentLoop() ==
            (Around.empty() ? nullptr : Around.back().first)) {
      Outputs.push_back(Output);
      Vectorized |= Own.Factor > 1;
    }
  const bool Shared = Outputs.size() != 1 || Vectorized;
  const bool IsCurrent = E.Part == Stretch::Current;
  const size_t FirstAccess = E.Out.Accesses.size();
  const Term Last =
      Shared && IsCurrent && L.isInnermost() ? assumeEnd(E, S) : Term();

  // Where the original stands between the phases.
  Edge Now = Entry;
  Term Number = E.W.exact(0);
  if (IsCurrent)
    lookAhead(E, L, Now, Number);
  Encoder::ValueMap Final;
  for (const Loop *Output : Outputs) {
    const unsigned Factor = Plan.Phases.find(Output)->second.Factor;
    Visit &V = Visits[pathTo(Output)];
    V.Original = &L;
    V.IsCurrent = IsCurrent;
    V.Entry = Now;
    V.Outside = E.Values;
    if (Shared) {
      V.Enters = E.T.fresh(1);
      V.Leaves = E.T.fresh(1);
    }
    if (Factor > 1)
      V.InRange = E.T.fresh(1);
    runPhase(E, S, Output, Number, V);
    E.keepLast(L, V.Start.Taken, Final);
    if (!Shared || !E.Refused.empty())
      break;
    const Term Start = Number + V.Number * APInt(Exact, Factor);
    if (Last.exists())
      E.Out.Facts.push_back(implies(
          V.Start.Taken,
          sle(Start, Last) && eq(V.Back.Taken, sle(Start + Factor, Last))));
    Now.Taken = Now.Taken && !V.Enters;
    if (const Edge &Back = V.Back; !Back.Taken.isZero()) {
      Now.Taken = Now.Taken || (Back.Taken && V.Leaves);
      Now.Then = Back.Then.orElse(E.H, V.Enters, Now.Then);
      for (auto [Value, Later] : zip(Now.Phis, Back.Phis))
        Value = ite(V.Enters, Later, Value);
      Number = ite(V.Enters, Start + Factor, Number);
    }
  }
  if (Shared)
    require(E, !Now.Taken);
  if (Last.exists())
    E.confineWalks(S, FirstAccess);
  for (auto &[I, Value] : Final)
    E.Values[I] = std::move(Value);
}

Row InStep::read(Encoder &E, const Scalar &Pointer, Type *T) {
  const Layer *Memory = E.Now.Memory;
  Row Result = E.read(Memory, Pointer, T);
  if (E.Options.Original || E.Background || E.Part != Stretch::Current ||
      !Plan.Moved.contains(E.Current))
    return Result;
  MovedLoads.emplace_back(E.Out.Accesses.size() - 1, Begun.size());
  // It then has the very term that the output has ahead of the loop.
  for (const Visit *V : reverse(Begun)) {
    if (!Plan.Unclobbered.contains({E.Current, V->Original}))
      continue;
    Memory = E.H.rebase(Memory, V->Start.Then.Memory, V->Entry.Then.Memory);
    Row Same = E.read(Memory, Pointer, T);
    for (auto [A, B] : zip(Result, Same)) {
      Term Equal = eq(A.allBits(), B.allBits()) && eq(A.Poison, B.Poison);
      if (A.From.exists())
        Equal = Equal && eq(A.From.Low, B.From.Low) &&
                eq(A.From.High, B.From.High) &&
                eq(A.From.Origin, B.From.Origin);
      E.Out.Facts.push_back(implies(E.Reached, Equal));
    }
    Result = std::move(Same);
  }
  return Result;
}

std::map<std::pair<const Instruction *, const Loop *>, Term>
InStep::clobbers(Heap &H, World &W, const Trace &Old) const {
  std::map<std::pair<const Instruction *, const Loop *>, Term> All;
  for (const auto &[Index, Count] : MovedLoads)
    for (const Visit *V : ArrayRef(Begun).take_front(Count)) {
      const Touch &Load = Old.Accesses[Index];
      // The end of a lifetime changes memory too, and is no access.
      Term Written = !eq(V->Start.Then.get(W.T, State::Kind::Births),
                         V->Entry.Then.get(W.T, State::Kind::Births));
      for (const size_t I : seq(V->Accesses.first, V->Accesses.second))
        if (const Touch &A = Old.Accesses[I]; A.Write)
          Written = Written ||
                    (A.Reached && W.overlap(A.At, A.Size, Load.At, Load.Size));
      for (const size_t I : seq(V->Calls.first, V->Calls.second))
        if (const CallEvent &Call = Old.Calls[I]; !Call.Writes.empty())
          Written =
              Written || (Call.Reached && W.reaches(Call.Writes, Load.At) &&
                          H.isChanged(Call.Event, Load.At.Address,
                                      Load.Size->value().getZExtValue()));
      Term &Any = All.try_emplace({Load.Inst, V->Original}, W.T.truth(false))
                      .first->second;
      Any = Any || (Load.Reached && V->Start.Taken && Written);
    }
  return All;
}

} // namespace ptrfuzz::smt
