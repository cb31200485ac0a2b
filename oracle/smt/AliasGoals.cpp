#include "oracle/smt/AliasGoals.h"
#include "ir/semantics/Promises.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// A goal that stands alone is far easier, but each costs a query.
static constexpr size_t MaxGoalsPerCause = 12;
static constexpr uint64_t MaxWholeBytes = 64;

void AliasGoals::onIteration(const Loop &L, Term Reached) {
  for (Event &E : Events) {
    if (!L.contains(E.Site))
      continue;
    E.Current = E.Current && !Reached;
    if (!is_contained(E.Moved, &L))
      E.Moved.push_back(&L);
  }
}

void AliasGoals::onMarker(const CallBase &Call, Term Reached) {
  if (const Instruction *Site = All.Announced.lookup(&Call))
    ++Turns[Site];
  else if (All.HasClobbers)
    Passes[&Call].emplace_back(Events.size(), Reached);
}

void AliasGoals::onAccess(const Touch &Access) {
  add({Access.Inst, Access.Reached, Access.Write, Access.At, Access.Size});
}

void AliasGoals::onCall(const CallEvent &Call) {
  for (const Footprint *Reach : {&Call.Reads, &Call.Writes})
    if (!Reach->empty())
      add({.Site = Call.Inst,
           .Reached = Call.Reached,
           .Write = Reach->Writes,
           .Reach = *Reach,
           .Identity = Call.Event});
}

Term AliasGoals::touches(const Event &Call, const Place &At, unsigned Bytes) {
  if (!Call.Write)
    return W.reaches(Call.Reach, At) && Encoder::mayUse(W, F, Call.Reach, At);
  // Reading the bytes puts the write into the witness.
  Q.H.read(Q.H.call(Q.H.initial(), Call.Identity, Call.Reach), At, Bytes,
           nullptr);
  return W.reaches(Call.Reach, At) &&
         Q.H.isChanged(Call.Identity, At.Address, Bytes);
}

Term AliasGoals::overlap(const Event &A, const Event &B) {
  if (A.Size.exists() && B.Size.exists())
    return W.overlap(A.At, A.Size, B.At, B.Size);
  if (A.Size.exists())
    return overlap(B, A);
  if (typesExclude(*A.Site, *B.Site))
    return W.T.truth(false);
  if (B.Size.exists() && B.Size.isConstant() &&
      B.Size->value().ule(MaxWholeBytes))
    return touches(A, B.At, B.Size->value().getZExtValue());

  Term Offset = W.T.fresh(Exact, UINT64_MAX);
  if (B.Size.exists())
    return slt(Offset, B.Size) && touches(A, B.At + Offset, 1);
  Place Anywhere{Offset, Offset, W.anyObject(0)};
  Term ByFirst = touches(A, Anywhere, 1);
  return ByFirst && touches(B, Anywhere, 1);
}

void AliasGoals::checkPair(const AliasClaim &Claim, const Event &Earlier,
                           const Event &Now) {
  if (any_of(Earlier.Moved,
             [&](const Loop *L) { return L->contains(Now.Site); }))
    return;
  const Event &A = Earlier.Site == Claim.First ? Earlier : Now;
  const Event &B = Earlier.Site == Claim.First ? Now : Earlier;
  Term Broken;
  if (Claim.forbidsOverlap())
    Broken = Claim.forbids(A.Write, B.Write) ? overlap(A, B) : W.T.truth(false);
  else if (Claim.Kind == Marker::MustAlias || Claim.Offset)
    Broken = !isZero(World::distance(B.At, A.At) + -Claim.Offset.value_or(0));
  else
    Broken = !overlap(A, B);
  Ways[Claim.cause()].push_back(Earlier.Current && Now.Reached && Broken);
}

void AliasGoals::checkClobber(const CallBase &Point, const Event &Read) {
  for (auto [Index, Write] : enumerate(Events)) {
    if (!Write.Write || (Write.Site == Read.Site && Write.Turn == Read.Turn))
      continue;
    Term Before = W.T.truth(false);
    Term After = W.T.truth(false);
    for (auto [Position, Reached] : Passes[&Point]) {
      Term &Side = Position <= Index ? Before : After;
      Side = Side || Reached;
    }
    Term InBetween = Write.Reached && Read.Reached && Before && !After;
    if (!InBetween.isZero())
      Ways[cause::ClobberMissed].push_back(InBetween && overlap(Write, Read));
  }
}

void AliasGoals::add(Event Now) {
  Now.Current = Now.Reached;
  Now.Turn = Turns.lookup(Now.Site);
  const auto *Site = All.Sites.find(Now.Site);
  if (Site != All.Sites.end()) {
    for (const CallBase *Point : Site->second.Clobbers)
      if (!Now.Write)
        checkClobber(*Point, Now);
    for (unsigned Index : Site->second.Pairs)
      for (const Event &Earlier : Events)
        if (Earlier.Site == All.Pairs[Index].other(Now.Site))
          checkPair(All.Pairs[Index], Earlier, Now);
  }
  if (Site != All.Sites.end() || (All.HasClobbers && Now.Write))
    Events.push_back(std::move(Now));
}

void AliasGoals::finish() {
  for (auto &[Cause, List] : Ways) {
    erase_if(List, std::mem_fn(&Term::isZero));
    size_t Share = divideCeil(List.size(), MaxGoalsPerCause);
    for (ArrayRef<Term> Rest = List; !Rest.empty();) {
      Term Any = W.T.truth(false);
      for (Term Way : Rest.take_front(Share))
        Any = Any || Way;
      Rest = Rest.drop_front(std::min(Share, Rest.size()));
      Q.Goals.push_back({Any, Cause, Shows::Claim, Any});
    }
  }
}

} // namespace ptrfuzz::smt
