// The ways to break alias, mod/ref and clobber claims.
//
// An alias claim is about one iteration of each loop, so a summary serves it
// well. A clobber claim is about all that came before, and needs unrolling.

#include "ir/semantics/Promises.h"
#include "oracle/smt/Goals.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr uint64_t MaxWholeBytes = 64;

namespace {
class AliasGoals : public Listener {
public:
  AliasGoals(Question &Q, const Function &F, const AliasClaims &All)
      : Q(Q), W(Q.W), F(F), All(All) {}

  void onIteration(const Loop &L, Term Reached, Term) override;
  void onMarker(const CallBase &Call, Term Reached, ArrayRef<Row>) override;
  void onAccess(const Touch &Access) override;
  void onCall(const CallEvent &Call) override;
  void finish() override { addGoals(Q, Ways); }

private:
  /// An access, or all the reads or all the writes of an opaque call.
  struct Event {
    const Instruction *Site;
    Term Reached;
    bool Write;
    Place At;
    Term Size;
    /// For a call.
    Footprint Reach;
    Term Identity;
    /// Tells one execution of the site from another.
    unsigned Turn = 0;
    /// The loops around it that have gone on since, on some path, and whether
    /// none has.
    SmallVector<const Loop *, 1> Moved;
    Term Current;
  };

  void add(Event Now);
  Term touches(const Event &Call, const Place &At, unsigned Bytes);
  Term overlap(const Event &A, const Event &B);
  void checkPair(const AliasClaim &Claim, const Event &Earlier,
                 const Event &Now);
  void checkClobber(const CallBase &Point, const Event &Read);

  Question &Q;
  World &W;
  const Function &F;
  const AliasClaims &All;
  std::vector<Event> Events;
  DenseMap<const Instruction *, unsigned> Turns;
  /// For each `point`: how many events came before each time that it may run,
  /// and whether it does.
  DenseMap<const CallBase *, SmallVector<std::pair<size_t, Term>, 1>> Passes;
  WaysByCause Ways;
};
} // namespace

void AliasGoals::onIteration(const Loop &L, Term Reached, Term) {
  for (Event &E : Events) {
    if (!L.contains(E.Site))
      continue;
    E.Current = E.Current && !Reached;
    if (!is_contained(E.Moved, &L))
      E.Moved.push_back(&L);
  }
}

void AliasGoals::onMarker(const CallBase &Call, Term Reached, ArrayRef<Row>) {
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

std::unique_ptr<Listener> aliasGoals(Question &Q, const Function &F,
                                     const AliasClaims &All) {
  return std::make_unique<AliasGoals>(Q, F, All);
}

} // namespace ptrfuzz::smt
