// The ways to break the claims about dependences.
//
// A summary that shows two iterations of each loop, each with two of its own of
// the loops inside it, stands for any two executions.

#include "oracle/smt/Goals.h"

using namespace llvm;

namespace ptrfuzz::smt {

namespace {
class DependenceGoals : public Listener {
public:
  DependenceGoals(Question &Q, const DependenceClaims &All) : Q(Q), All(All) {}

  Focus onEntry(const Loop &L, Term) override {
    const bool HasSite = any_of(
        All.Sites.keys(), [&](const Instruction *I) { return L.contains(I); });
    return {HasSite ? 2U : 0U};
  }

  void onIteration(const Loop &L, Term, Term Number) override {
    Iterations[&L] = Number;
  }

  void onMarker(const CallBase &Call, Term Reached,
                ArrayRef<Row> Operands) override {
    if (!isMarker(Call,
                  {Marker::Disjoint, Marker::Direction, Marker::Distance}))
      return;
    Premise Now{Reached};
    for (const Row &Operand : Operands)
      Now.Applies = Now.Applies && !Operand[0].Poison;
    if (!isMarker(Call, Marker::Disjoint))
      Now.Applies = Now.Applies && Operands[0][0].Bits;
    Now.Distance = Operands.back()[0].Bits;
    Premises[&Call] = Now;
  }

  void onAccess(const Touch &Access) override {
    const auto *Site = All.Sites.find(Access.Inst);
    if (Site == All.Sites.end())
      return;
    Visit Now{Access};
    for (const Loop *L : Site->second.Nest)
      Now.Iterations.push_back(Iterations.at(L));
    for (const Visit &Earlier : Seen)
      for (const unsigned Index : Site->second.Pairs) {
        check(All.Pairs[Index], Earlier, Now);
        check(All.Pairs[Index], Now, Earlier);
      }
    Seen.push_back(std::move(Now));
  }

  void finish() override { addGoals(Q, Ways); }

private:
  struct Visit {
    Touch What;
    SmallVector<Term, 3> Iterations;
  };
  struct Premise {
    Term Applies;
    Term Distance;
  };

  void check(const DependenceClaim &Claim, const Visit &Source,
             const Visit &Sink) {
    const Touch &A = Source.What;
    const Touch &B = Sink.What;
    const auto Ran = Premises.find(Claim.Call);
    if (A.Inst != Claim.Source || B.Inst != Claim.Sink ||
        (!A.Write && !B.Write) || Ran == Premises.end())
      return;
    Term Wrong = Q.W.T.truth(Claim.Kind == Marker::Disjoint);
    for (const auto [Allowed, From, To] :
         zip(Claim.Directions, Source.Iterations, Sink.Iterations)) {
      if (!(Allowed & direction::Less))
        Wrong = Wrong || slt(From, To);
      if (!(Allowed & direction::Equal))
        Wrong = Wrong || eq(From, To);
      if (!(Allowed & direction::Greater))
        Wrong = Wrong || slt(To, From);
    }
    if (Claim.Kind == Marker::Distance) {
      const size_t Level = Claim.Directions.size() - 1;
      const Term Claimed = Ran->second.Distance;
      Wrong =
          !eq(Claimed, sext(Sink.Iterations[Level] - Source.Iterations[Level],
                            Claimed.width()));
    }
    if (!Wrong.isZero())
      Ways[Claim.cause()].push_back(Ran->second.Applies && A.Reached &&
                                    B.Reached && Wrong &&
                                    Q.W.overlap(A.At, A.Size, B.At, B.Size));
  }

  Question &Q;
  const DependenceClaims &All;
  DenseMap<const Loop *, Term> Iterations;
  DenseMap<const CallBase *, Premise> Premises;
  std::vector<Visit> Seen;
  WaysByCause Ways;
};
} // namespace

std::unique_ptr<Listener> dependenceGoals(Question &Q,
                                          const DependenceClaims &All) {
  return std::make_unique<DependenceGoals>(Q, All);
}

} // namespace ptrfuzz::smt
