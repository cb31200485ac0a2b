// Guess and check. A phi whose invariant fails gets the next guess, and a store
// whose bytes differ at a header is taken to be delayed. The proof stands once
// all obligations hold for one and the same schedule.

#include "oracle/smt/Induction.h"
#include "oracle/smt/Candidates.h"
#include "oracle/smt/NewPromises.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr unsigned MaxRounds = 12;

namespace {
class Induction {
public:
  Induction(Solver &Z3, const OracleOptions &Options, const Side &Before,
            const Side &After, Schedule Plan)
      : Z3(Z3), Options(Options), Before(Before), After(After),
        Plan(std::move(Plan)),
        // The search for a counterexample needs time too.
        Limits(budgetOf(Options, std::chrono::steady_clock::now(),
                        /*Shares=*/2)) {}

  /// Finds the loads that read what was there ahead of a loop.
  Error findUnclobbered();
  /// Returns false if the schedule has been changed, and is to be tried again.
  Expected<bool> attempt();

private:
  Error encodeOriginal(Question &Q, InStep &Loops) const {
    return Encoder::encode(Q.W, Q.H, Before.Code, Before.Loops,
                           {.Induction = &Loops})
        .moveInto(Q.Run);
  }

  Solver &Z3;
  const OracleOptions &Options;
  const Side &Before;
  const Side &After;
  Schedule Plan;
  Budget Limits;
};
} // namespace

static bool rejectModel(Model &) { return false; }

Error Induction::findUnclobbered() {
  if (Plan.Moved.empty())
    return Error::success();
  Question Q({&Before.Code, &After.Code}, Options);
  InStep Loops(Plan);
  if (Error E = encodeOriginal(Q, Loops))
    return E;
  const auto Clobbers = Loops.clobbers(Q.H, Q.W, Q.Run);
  Q.assumeDefined();
  Query Z(Z3, Limits, Q.Facts, Q.SeldomFacts, Theory::Integers);
  for (const auto &[Load, Written] : Clobbers)
    if (Z.check(Written, rejectModel) == Query::Result::Impossible)
      Plan.Unclobbered.insert(Load);
  return Error::success();
}

Expected<bool> Induction::attempt() {
  using Kind = InStep::Obligation::Kind;
  Question Q({&Before.Code, &After.Code}, Options);
  InStep Loops(Plan);
  if (Error E = encodeOriginal(Q, Loops))
    return E;
  Expected<Trace> New =
      Encoder::encode(Q.W, Q.H, After.Code, After.Loops,
                      {.Induction = &Loops, .Original = &Q.Run});
  if (!New)
    return New.takeError();
  // A copy, or the store of a number, also changes what a pointer is based on.
  for (const Touch &A : New->Accesses)
    if (!A.Inst->getType()->isVoidTy())
      for (Type *Leaf : leafTypes(A.Inst->getType()))
        if (Leaf->isPointerTy())
          Q.H.StoredPointers.insert(Leaf);
  const std::vector<InStep::Obligation> All =
      Loops.finish(Q.H, Q.W, Q.Run.Facts);
  compareInStep(Q, Before.Code, *New);

  for (const InStep::Obligation &Each : All) {
    const Instruction *Late = nullptr;
    Phase *Own = Each.Loop ? &Plan.Phases[Each.Loop] : nullptr;
    const Query::Result Answer =
        Query(Z3, Limits, Q.Facts, Q.SeldomFacts)
            .check(Each.Broken, [&](Model &M) {
              Late = nullptr;
              for (const auto &[Store, Covers] : reverse(Each.Stores))
                if (M.holds(Covers) && !is_contained(Own->Delayed, Store))
                  Late = Store;
              return false;
            });
    if (Answer == Query::Result::Impossible) {
      if (Each.What == Kind::Other)
        Q.Facts.push_back(!Each.Broken);
      continue;
    }
    if (Each.What == Kind::Other)
      return createStringError(
          Answer == Query::Result::GaveUp
              ? "Z3 gave up on whether the loops go in step"
              : "the loops may get out of step");
    if (Each.What != Kind::Memory)
      Own->Invariants[Each.Phi].erase(Own->Invariants[Each.Phi].begin());
    else if (Late && Answer != Query::Result::GaveUp)
      Own->Delayed.push_back(Late);
    else
      return createStringError(
          Answer == Query::Result::GaveUp
              ? "Z3 gave up on the memory at a loop's header"
              : "the memory may differ at a loop's header");
    return false;
  }
  Query Z(Z3, Limits, Q.Facts, Q.SeldomFacts);
  for (const Goal &G : Q.Goals)
    if (const Query::Result Answer = Z.check(G.Broken, rejectModel);
        Answer != Query::Result::Impossible)
      return createStringError((Answer == Query::Result::GaveUp
                                    ? "Z3 gave up on a difference in "
                                    : "the invariants allow a difference in ") +
                               nameOf(G.How));
  return true;
}

Error proveByInduction(Solver &Z3, const OracleOptions &Options,
                       const Side &Before, const Side &After,
                       ArrayRef<Witness> Inputs) {
  if (Error E = refuseNewPromises(Before.Code, After.Code))
    return E;
  std::optional<Schedule> Plan = guessSchedule(Before, After, Inputs);
  if (!Plan)
    return createStringError("the loops do not match");
  Induction Proof(Z3, Options, Before, After, std::move(*Plan));
  if (Error E = Proof.findUnclobbered())
    return E;
  for (unsigned Round = 0; Round < MaxRounds; ++Round)
    if (Expected<bool> Done = Proof.attempt(); !Done || *Done)
      return Done.takeError();
  return createStringError("no guess at the invariants holds");
}

} // namespace ptrfuzz::smt
