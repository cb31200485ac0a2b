// The ways to break the bounds and independence claims of a loop, cause by
// cause as the interpreter's LoopMonitor tells them apart.

#include "ir/Markers.h"
#include "oracle/smt/Goals.h"

using namespace llvm;

namespace ptrfuzz::smt {

namespace {
class LoopGoals : public Listener {
public:
  LoopGoals(Question &Q, const Claims &All, bool Summary)
      : Q(Q), W(Q.W), All(All), Summary(Summary) {}

  void finish() override {
    finishVisit();
    append_range(Q.Run.Facts, Definitions);
  }

  /// Turns what was seen in the latest visit to a loop into goals.
  void finishVisit() {
    if (!Claim)
      return;
    Term Alone = Applies;
    Term InOrder = Applies;
    if (Summary && !Seen.empty() && !Seen.back().What.Iteration.isConstant() &&
        Seen.back().What.Iteration != Seen[0].What.Iteration) {
      // A bound is broken in one iteration, so the second may be left out.
      Alone = Alone && isZero(Seen.back().What.Iteration);
      InOrder =
          InOrder && slt(Seen[0].What.Iteration, Seen.back().What.Iteration);
    }
    for (StringRef Cause :
         {cause::RangeWraps, cause::BelowLow, cause::AboveHigh})
      Q.Goals.push_back(
          {Strays && brokenBy(Cause), Cause, Shows::Claim, Alone});
    for (StringRef Cause : {cause::PairNotChecked, cause::DifferenceTooWeak})
      Q.Goals.push_back({brokenBy(Cause), Cause, Shows::Claim, InOrder});
    Claim = nullptr;
  }

  void onMarker(const CallBase &Call, Term, ArrayRef<Row> Operands) override {
    Row &Values = Markers[&Call];
    Values.clear();
    for (const Row &Operand : Operands)
      Values.push_back(Operand[0]);
  }

  Focus onEntry(const Loop &L, Term Reached) override {
    auto Found =
        find_if(All.Loops, [&](const LoopClaim &C) { return C.Loop == &L; });
    if (Found == All.Loops.end())
      return {};
    finishVisit();
    Claim = &*Found;
    Seen.clear();
    Broken.clear();
    Strays = W.T.truth(false);
    Focus Wanted{Claim->Lanes > 1 ? 2U : 1U};
    for (const CallBase *Hint : Claim->Hints)
      if (Term Count = Markers[Hint][0].Bits;
          Summary && Count.width() > 1 && Count.width() <= 64)
        Wanted.Hints.push_back(nameCount(Count));
    readChecks(Reached);
    return Wanted;
  }

  void onAccess(const Touch &Access) override {
    if (!Claim)
      return;
    auto Site = find_if(Claim->Accesses, [&](const LoopAccess &A) {
      return A.Inst == Access.Inst;
    });
    if (Site == Claim->Accesses.end())
      return;
    Visit Now{Access, unsigned(Site - Claim->Accesses.begin()),
              W.T.truth(false)};
    if (Site->Within) {
      const Scalar &Flag = Markers[Site->Within][0];
      Now.Claimed = !Flag.Poison && Flag.Bits;
    }
    // In a summary, the first iteration that is shown stands for all.
    if (!Summary || Seen.empty() || Seen[0].What.Iteration == Access.Iteration)
      checkBounds(Now);
    for (const Visit &Earlier : Seen)
      if (Earlier.What.Iteration != Access.Iteration &&
          Claim->mustNotMeet(Now.Index, Earlier.Index))
        checkOrder(Earlier, Now);
    Seen.push_back(std::move(Now));
  }

private:
  struct Bounds {
    Term Low;
    Term High;
  };
  struct Visit {
    Touch What;
    unsigned Index;
    /// Whether it is claimed to stay within its groups.
    Term Claimed;
  };

  Term brokenBy(StringRef Cause) const {
    Term Known = Broken.lookup(Cause);
    return Known.exists() ? Known : W.T.truth(false);
  }

  void add(StringRef Cause, Term Way) {
    Term Either = brokenBy(Cause) || Way;
    Broken[Cause] = Either;
  }

  /// Gives the hinted trip count a variable, and restates the checks in it.
  /// They then differ from the addresses in the loop by a multiple of that
  /// variable.
  Term nameCount(Term Count) {
    if (Count.isConstant())
      return Count;
    Term Name = W.T.fresh(Count.width(), maxUIntN(Count.width()));
    Definitions.push_back(eq(Name, Count));
    Term Atom = Count;
    Term Value = Name;
    if (Count->What == Kind::Sum) {
      const APInt &Factor = Count->Numbers.back();
      if (!Factor.abs().isOne())
        return Name;
      Atom = Count->Operands.back();
      Value = Atom + (Name - Count) * Factor;
    }
    DenseMap<const Node *, Term> Done{{Atom.node(), Value}};
    auto Restate = [&](auto &Self, Term X) -> Term {
      if (Term Known = Done.lookup(X.node());
          Known.exists() || X->Id < Atom->Id)
        return Known.exists() ? Known : X;
      SmallVector<Term, 3> In;
      for (Term Operand : X->Operands)
        In.push_back(Self(Self, Operand));
      Term Result = rebuild(X, In);
      return Done[X.node()] = Result;
    };
    for (const CallBase *Marker :
         llvm::concat<const CallBase *const>(Claim->Ranges, Claim->Givens))
      for (Scalar &Operand : Markers[Marker])
        Operand.Bits = Restate(Restate, Operand.Bits);
    return Name;
  }

  void readChecks(Term Reached) {
    Term Given = Reached;
    for (const CallBase *Marker : Claim->Givens) {
      const Scalar &Holds = Markers[Marker][0];
      Given = Given && !Holds.Poison && Holds.Bits;
    }
    Applies = Given;
    Term Unfrozen = W.T.truth(false);
    Groups.clear();
    for (auto [Group, Range] : enumerate(Claim->Ranges)) {
      const Row &Operands = Markers[Range];
      Groups.push_back({Operands[1].address(), Operands[2].address()});
      Term Poison = Operands[1].Poison || Operands[2].Poison;
      Applies = Applies && !Poison;
      if (Claim->isChecked(Group))
        Unfrozen = Unfrozen || Poison;
    }
    Q.Goals.push_back({Unfrozen, cause::PoisonBound, Shows::Claim, Given});
    ChecksPass = W.T.truth(true);
    for (auto [G, H] : Claim->Checks)
      ChecksPass = ChecksPass && !(slt(Groups[G].Low, Groups[H].High) &&
                                   slt(Groups[H].Low, Groups[G].High));
  }

  Term isCovered(const Visit &V, Term Address) const {
    Term Covered = !V.Claimed;
    for (unsigned G : Claim->Accesses[V.Index].Groups)
      Covered = Covered || inRange(Address, Groups[G].Low, Groups[G].High);
    return Covered;
  }

  void checkBounds(const Visit &V) {
    if (V.Claimed.isZero())
      return;
    // The first byte that no group has is the first of the access, or the High
    // of some group.
    ArrayRef<unsigned> Own = Claim->Accesses[V.Index].Groups;
    Term First = V.What.At.Address;
    Term Outside = !isCovered(V, First);
    Term Wraps = W.T.truth(false);
    Term Below = W.T.truth(true);
    for (unsigned G : Own) {
      auto [Low, High] = Groups[G];
      Outside = Outside || (inRange(High, First, First + V.What.Size) &&
                            !isCovered(V, High));
      Wraps = Wraps || sle(High, Low);
      Below = Below && slt(First, Low);
    }
    // With one group, that is simpler to say.
    if (Own.size() == 1)
      Outside =
          V.Claimed && (Below || slt(Groups[Own[0]].High, First + V.What.Size));
    Outside = V.What.Reached && Outside;
    Strays = Strays || Outside;
    add(cause::RangeWraps, Outside && Wraps);
    add(cause::BelowLow, Outside && !Wraps && Below);
    add(cause::AboveHigh, Outside && !Wraps && !Below);
  }

  Term differencesPass(Term Lanes) {
    Term Pass = W.T.truth(!Claim->Differences.empty());
    for (const CallBase *Check : Claim->Differences) {
      const Row &Operands = Markers[Check];
      Pass = Pass && !Operands[0].Poison && !Operands[1].Poison &&
             sle(Lanes * W.exact(numberOf(*Check, 2)),
                 zext(Operands[1].Bits - Operands[0].Bits, Exact));
    }
    return Pass;
  }

  bool areAllChecked(const LoopAccess &A, const LoopAccess &B) const {
    return all_of(A.Groups, [&](unsigned G) {
      return all_of(B.Groups, [&](unsigned H) {
        return is_contained(Claim->Checks, std::pair(G, H)) ||
               is_contained(Claim->Checks, std::pair(H, G));
      });
    });
  }

  void checkOrder(const Visit &Earlier, const Visit &Later) {
    const Touch &A = Earlier.What;
    const Touch &B = Later.What;
    Term Lanes = B.Iteration - A.Iteration + 1;
    Term Reordered = A.Reached && B.Reached &&
                     sle(Lanes, W.exact(Claim->Lanes)) &&
                     W.overlap(A.At, A.Size, B.At, B.Size);
    if (Reordered.isZero())
      return;

    // A check that passes because a bound is wrong is reported as that.
    const LoopAccess &First = Claim->Accesses[Earlier.Index];
    const LoopAccess &Second = Claim->Accesses[Later.Index];
    Term Common =
        ite(slt(A.At.Address, B.At.Address), B.At.Address, A.At.Address);
    Term ByRanges = ChecksPass;
    if (areAllChecked(First, Second))
      ByRanges = ByRanges && !(Earlier.Claimed && Later.Claimed);
    for (const Visit *V : {&Earlier, &Later})
      for (Term Byte :
           {Common, V->What.At.Address, V->What.At.Address + V->What.Size + -1})
        ByRanges = ByRanges && isCovered(*V, Byte);

    Term ByDifferences = differencesPass(Lanes);
    if (Claim->covers(First, Second))
      add(cause::DifferenceTooWeak, Reordered && !ByRanges && ByDifferences);
    else
      ByRanges = ByRanges || ByDifferences;
    add(cause::PairNotChecked, Reordered && ByRanges);
  }

  Question &Q;
  World &W;
  const Claims &All;
  bool Summary;
  std::vector<Term> Definitions;
  DenseMap<const CallBase *, Row> Markers;

  // About the latest visit to a loop with claims.
  const LoopClaim *Claim = nullptr;
  Term Applies;
  Term ChecksPass;
  SmallVector<Bounds, 4> Groups;
  std::vector<Visit> Seen;
  Term Strays;
  StringMap<Term> Broken;
};
} // namespace

std::unique_ptr<Listener> loopGoals(Question &Q, const Claims &All,
                                    bool Summary) {
  return std::make_unique<LoopGoals>(Q, All, Summary);
}

} // namespace ptrfuzz::smt
