#include "oracle/smt/Goals.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// A goal that stands alone is far easier, but each costs a query.
static constexpr size_t MaxGoalsPerCause = 12;

void addGoals(Question &Q, WaysByCause &Ways) {
  for (auto &[Cause, List] : Ways) {
    erase_if(List, std::mem_fn(&Term::isZero));
    size_t Share = divideCeil(List.size(), MaxGoalsPerCause);
    for (ArrayRef<Term> Rest = List; !Rest.empty();) {
      Term Any = Q.W.T.truth(false);
      for (Term Way : Rest.take_front(Share))
        Any = Any || Way;
      Rest = Rest.drop_front(std::min(Share, Rest.size()));
      Q.Goals.push_back({Any, Cause, Shows::Claim, Any});
    }
  }
}

namespace {
struct Broadcast : Listener {
  Focus onEntry(const Loop &L, Term Reached) override {
    Focus Wanted;
    for (const auto &Each : All) {
      const Focus Own = Each->onEntry(L, Reached);
      Wanted.Iterations = std::max(Wanted.Iterations, Own.Iterations);
      Wanted.Hints.append(Own.Hints);
    }
    return Wanted;
  }
  void onMarker(const CallBase &Call, Term Reached,
                ArrayRef<Row> Operands) override {
    for (const auto &Each : All)
      Each->onMarker(Call, Reached, Operands);
  }
  void onIteration(const Loop &L, Term Reached, Term Number) override {
    for (const auto &Each : All)
      Each->onIteration(L, Reached, Number);
  }
  void onAccess(const Touch &Access) override {
    for (const auto &Each : All)
      Each->onAccess(Access);
  }
  void onCall(const CallEvent &Call) override {
    for (const auto &Each : All)
      Each->onCall(Call);
  }

  std::array<std::unique_ptr<Listener>, 4> All;
};
} // namespace

Expected<std::unique_ptr<Question>>
askClaims(const exec::Bytecode &P, const LoopInfo &LI, const Claims &All,
          const OracleOptions &Options, unsigned Unroll) {
  for (const LoopClaim &Claim : All.Loops)
    if (Claim.Lanes > 1 && any_of(Claim.Accesses, [](const LoopAccess &A) {
          return !isa<LoadInst, StoreInst>(A.Inst);
        }))
      return createStringError("a call that touches memory in a loop whose "
                               "iterations run side by side");
  auto Q = std::make_unique<Question>(&P, Options);
  Broadcast Goals;
  Goals.All = {
      loopGoals(*Q, All, Unroll == 0), aliasGoals(*Q, P.entry(), All.Aliases),
      dependenceGoals(*Q, All.Dependences), valueGoals(*Q, All.Values)};
  if (Error E = Encoder::encode(Q->W, Q->H, P, LI,
                                {.Unroll = Unroll, .Watcher = &Goals})
                    .moveInto(Q->Run))
    return E;
  for (const auto &Each : Goals.All)
    Each->finish();
  Q->Freezes = Q->Run.Freezes;
  Q->assumeDefined();
  return Q;
}

} // namespace ptrfuzz::smt
