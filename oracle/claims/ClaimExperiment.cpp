#include "oracle/claims/ClaimExperiment.h"
#include "ir/Names.h"
#include "oracle/claims/AliasMonitor.h"

using namespace llvm;

namespace ptrfuzz::exec {

namespace {
/// Hands each event to the monitor that it concerns.
class Dispatcher : public LoopCounter {
public:
  Dispatcher(const LoopInfo &LI, const Claims &All)
      : LoopCounter(LI), All(All), Aliases(All.Aliases, LI, Log) {
    for (auto [Position, Claim] : enumerate(All.Loops)) {
      Monitors.emplace_back(Claim, Markers, Log);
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

  Violations Log;

private:
  const Claims &All;
  AliasMonitor Aliases;
  MarkerValues Markers;
  std::vector<LoopMonitor> Monitors;
  SmallDenseMap<const Instruction *, std::pair<unsigned, unsigned>, 16> Sites;
};
} // namespace

/// The claims that the reference breaks on \p Input, in terms of this program.
std::set<BrokenClaim>
ClaimExperiment::brokenInReference(const Witness &Input,
                                   uint64_t MaxSteps) const {
  Dispatcher Watcher(Reference->LI, Reference->All);
  // Its markers may take more steps than ours.
  Machine M(Reference->P, Input,
            {.MaxSteps = SaturatingMultiply<uint64_t>(MaxSteps, 4),
             .Watcher = &Watcher});
  M.run();
  DenseMap<const Instruction *, const Instruction *> Ours;
  for (auto [Theirs, Own] :
       zip(accessSites(Reference->P.entry()), accessSites(P.entry())))
    Ours[Theirs] = Own;
  Violations Translated;
  for (auto [What, First, Second] : Watcher.Log.Broken)
    Translated.note("", {What, Ours.lookup(First), Ours.lookup(Second)});
  return std::move(Translated.Broken);
}

Outcome ClaimExperiment::run(const Witness &Input, uint64_t MaxSteps) {
  std::optional<Dispatcher> Watcher(std::in_place, LI, All);
  Machine M(P, Input, {.MaxSteps = MaxSteps, .Watcher = &*Watcher});
  M.run();
  if (!M.defined())
    return Outcome::failure(M);
  const bool Broken = !Watcher->Log.Broken.empty();
  if (Broken && Reference) {
    Watcher.emplace(LI, All).Log.Excused = brokenInReference(Input, MaxSteps);
    Machine(P, Input, {.MaxSteps = MaxSteps, .Watcher = &*Watcher}).run();
    std::ranges::set_intersection(Watcher->Log.Broken, Watcher->Log.Excused,
                                  std::inserter(Shared, Shared.end()));
  }
  for (const Violation &V : Watcher->Log.First) {
    if (knows(V.Cause))
      continue;
    Finding &F = Findings.emplace_back(V.Explain());
    F.Cause = V.Cause;
    F.Input = describe(Input, P.entry());
    F.Replay = Input;
  }
  return {
      .Conclusive = true, .Broken = Broken, .LongestLoop = Watcher->Longest};
}

Claims ClaimExperiment::unsharedClaims() const {
  Claims Rest = All;
  // No marker has such a class.
  uint64_t Class = UINT64_MAX;
  for (auto [What, First, Second] : Shared) {
    --Class;
    for (LoopClaim &Loop : Rest.Loops)
      for (LoopAccess &Site : Loop.Accesses) {
        if (What == BrokenClaim::Bounds && Site.Inst == First)
          Site.Within = nullptr;
        if (What == BrokenClaim::Independence &&
            is_contained({First, Second}, Site.Inst))
          Site.Exempt = Class;
      }
    if (What == BrokenClaim::Clobber)
      Rest.Aliases.Sites[First].Clobbers.clear();
    if (What == BrokenClaim::Alias)
      erase_if(Rest.Aliases.Pairs, [&](const AliasClaim &Pair) {
        return is_contained({First, Second}, Pair.First) &&
               is_contained({First, Second}, Pair.Second);
      });
  }
  for (AliasSite &Site : make_second_range(Rest.Aliases.Sites))
    Site.Pairs.clear();
  for (auto [Index, Pair] : enumerate(Rest.Aliases.Pairs))
    for (const Instruction *Site : {Pair.First, Pair.Second})
      Rest.Aliases.Sites[Site].Pairs.push_back(Index);
  return Rest;
}

} // namespace ptrfuzz::exec
