#include "oracle/exec/ClaimExperiment.h"
#include "oracle/exec/AliasMonitor.h"
#include "oracle/ir/Names.h"

using namespace llvm;

namespace ptrfuzz::exec {

namespace {
/// Hands each event to the monitor that it concerns.
class Dispatcher : public LoopCounter {
public:
  Dispatcher(const LoopInfo &LI, const Claims &All)
      : LoopCounter(LI), All(All), Aliases(All.Aliases, LI, Violations) {
    for (auto [Position, Claim] : enumerate(All.Loops)) {
      Monitors.emplace_back(Claim, Markers, Violations);
      for (auto [Index, Site] : enumerate(Claim.Accesses))
        Sites[Site.Inst] = {Position, Index};
    }
  }

  void onMarker(const CallBase &Call, ArrayRef<Row> Operands) override {
    Aliases.onMarker(Call);
    SmallVectorImpl<Scalar> &Values = Markers[&Call];
    Values.clear();
    for (Row Operand : Operands)
      Values.push_back(Operand[0]);
  }

  void onBlock(const BasicBlock &Block) override {
    LoopCounter::onBlock(Block);
    Aliases.onBlock(Block);
    for (auto [Claim, Monitor] : zip(All.Loops, Monitors))
      if (Claim.Loop->getHeader() == &Block && iteration(Claim.Loop) == 0)
        Monitor.onEntry();
  }

  void onAccess(const Access &A) override {
    Aliases.onAccess(A);
    auto Site = Sites.find(A.Site);
    if (Site == Sites.end())
      return;
    auto [Position, Index] = Site->second;
    Monitors[Position].onAccess(Index, A, iteration(All.Loops[Position].Loop));
  }

  std::vector<Violation> Violations;

private:
  const Claims &All;
  AliasMonitor Aliases;
  MarkerValues Markers;
  std::vector<LoopMonitor> Monitors;
  SmallDenseMap<const Instruction *, std::pair<unsigned, unsigned>, 16> Sites;
};
} // namespace

Outcome ClaimExperiment::run(const Witness &Input, uint64_t MaxSteps) {
  Dispatcher Watcher(LI, All);
  Machine M(P, Input, {.MaxSteps = MaxSteps, .Watcher = &Watcher});
  M.run();
  if (!M.defined())
    return Outcome::failure(M);

  for (const Violation &V : Watcher.Violations) {
    if (knows(V.Cause))
      continue;
    Finding &F = Findings.emplace_back(V.Explain());
    F.Cause = V.Cause;
    F.Input = describe(Input, P.entry());
    F.Replay = Input;
  }
  return {.Conclusive = true,
          .Broken = !Watcher.Violations.empty(),
          .LongestLoop = Watcher.Longest};
}

} // namespace ptrfuzz::exec
