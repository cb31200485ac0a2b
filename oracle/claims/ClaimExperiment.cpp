#include "oracle/claims/ClaimExperiment.h"
#include "ir/Names.h"
#include "ir/Program.h"
#include "oracle/claims/AliasMonitor.h"
#include "oracle/claims/DependenceMonitor.h"
#include "oracle/claims/PointsToMonitor.h"
#include "oracle/claims/ValueMonitor.h"
#include "oracle/search/Plan.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::exec {

namespace {
/// Hands each event to the monitor that it concerns.
class Dispatcher : public LoopCounter {
public:
  Dispatcher(const LoopInfo &LI, const Claims &All, const Witness &Input)
      : LoopCounter(LI), All(All), Aliases(All, LI, Log), Pointees(Log),
        Values(All.Values, Log),
        Dependences(All.Dependences, Markers, *this, Log) {
    for (auto [Position, Claim] : enumerate(All.Loops)) {
      Monitors.emplace_back(Claim, Markers, Log);
      for (auto [Index, Site] : enumerate(Claim.Accesses))
        Sites[Site.Inst] = {Position, Index};
    }
    for (const auto [Index, O] : enumerate(Input.Objects))
      if (All.Closed && O.Global.empty())
        Foreign.insert(Index + 1);
  }

  void onEnter(const CallBase &Call) override {
    ++Depth;
    Aliases.onEnter(Call);
  }

  void onLeave() override {
    --Depth;
    Aliases.onLeave();
  }

  void onCalleeBlock(const BasicBlock &Block) override {
    LoopCounter::onCalleeBlock(Block);
    Aliases.onBlock(Block);
  }

  void onMarker(const Machine &M, const CallBase &Call,
                ArrayRef<Row> Operands) override {
    if (const auto *Claim = All.Values.find(&Call); Claim != All.Values.end())
      return Values.onMarker(M, Claim->second, Operands);
    Aliases.onMarker(Call);
    if (All.OfProgram)
      Pointees.onMarker(M, Call, Operands);
    if (Depth || (All.Loops.empty() && All.Dependences.Pairs.empty()))
      return;
    SmallVectorImpl<Scalar> &Latest = Markers[&Call];
    Latest.clear();
    for (Row Operand : Operands)
      Latest.push_back(Operand[0]);
  }

  void onBlock(const BasicBlock &Block) override {
    LoopCounter::onBlock(Block);
    Aliases.onBlock(Block);
    for (auto [Claim, Monitor] : zip(All.Loops, Monitors))
      if (Claim.Loop->getHeader() == &Block && iteration(Claim.Loop) == 0)
        Monitor.onEntry();
  }

  void onAccess(const Access &A) override {
    if (!Foreign.contains(A.Object))
      Aliases.onAccess(A);
    Values.onAccess(A);
    if (!Depth)
      Dependences.onAccess(A);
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
  PointsToMonitor Pointees;
  ValueMonitor Values;
  /// The objects that a whole program does not make itself. Nothing is claimed
  /// of them.
  SmallDenseSet<ObjectId, 4> Foreign;
  unsigned Depth = 0;
  MarkerValues Markers;
  DependenceMonitor Dependences;
  std::vector<LoopMonitor> Monitors;
  SmallDenseMap<const Instruction *, std::pair<unsigned, unsigned>, 16> Sites;
};
} // namespace

Violations ClaimExperiment::watch(const Witness &Input,
                                  uint64_t MaxSteps) const {
  Dispatcher Watcher(LI, All, Input);
  Machine(P, Input, {.MaxSteps = MaxSteps, .Watcher = &Watcher}).run();
  return std::move(Watcher.Log);
}

std::optional<BrokenClaim>
ClaimExperiment::firstBroken(StringRef Cause, const Witness &Input,
                             uint64_t MaxSteps) const {
  for (const Violations Seen = watch(Input, MaxSteps);
       const Violation &V : Seen.First)
    if (V.Cause == Cause)
      return V.Claim;
  return std::nullopt;
}

/// What two copies of a program have alike, whatever their other markers.
static std::vector<const Instruction *> sharedBy(const Function &Entry) {
  std::vector<const Instruction *> Shared;
  for (const Function *F : definedFunctions(*Entry.getParent()))
    for (const Instruction &I : instructions(F))
      if (!isMarkerCall(I) || isMarker(I, Marker::Object))
        Shared.push_back(&I);
  return Shared;
}

/// A set stands for the instruction that it is ahead of.
static const Instruction *subjectOf(const Instruction *I) {
  if (I && isMarker(*I, {Marker::PointsTo, Marker::Callee}))
    while (isMarkerCall(*I))
      I = I->getNextNode();
  return I;
}

/// Those of \p Own that the reference breaks too.
std::set<BrokenClaim>
ClaimExperiment::brokenInReference(const std::set<BrokenClaim> &Own,
                                   const Witness &Input,
                                   uint64_t MaxSteps) const {
  auto Alike = All.OfProgram ? sharedBy : accessSites;
  DenseMap<const Instruction *, const Instruction *> Ours;
  for (auto [Theirs, Twin] : zip(Alike(Reference->P.entry()), Alike(P.entry())))
    Ours[Theirs] = Twin;
  Violations Translated;
  // Its markers may take more steps than ours.
  const Violations Theirs =
      Reference->watch(Input, SaturatingMultiply<uint64_t>(MaxSteps, 4));
  for (auto [What, First, Second, Question] : Theirs.Broken)
    Translated.note("", {What, Ours.lookup(subjectOf(First)),
                         Ours.lookup(Second), Question});
  std::set<BrokenClaim> Both;
  for (const BrokenClaim &Each : Own)
    if (Translated.Broken.contains(
            {Each.What, subjectOf(Each.First), Each.Second, Each.Question}))
      Both.insert(Each);
  return Both;
}

Outcome ClaimExperiment::run(const Witness &Input, uint64_t MaxSteps) {
  if (startsProgram() && !isStartOfProgram(P, Input))
    return {.Reason = "a whole program does not start so"};
  std::optional<Dispatcher> Watcher(std::in_place, LI, All, Input);
  Machine M(P, Input, {.MaxSteps = MaxSteps, .Watcher = &*Watcher});
  M.run();
  if (!M.defined())
    return Outcome::failure(M);
  Ran.insert(&P.entry().front());
  Ran.insert_range(Watcher->Ran);
  const bool Broken = !Watcher->Log.Broken.empty();
  if (Broken && Reference) {
    std::set<BrokenClaim> Both =
        brokenInReference(Watcher->Log.Broken, Input, MaxSteps);
    Shared.insert(Both.begin(), Both.end());
    Watcher.emplace(LI, All, Input).Log.Excused = std::move(Both);
    Machine(P, Input, {.MaxSteps = MaxSteps, .Watcher = &*Watcher}).run();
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

// The markers of a loop stand ahead of it, and speak of its accesses.
Blocks ClaimExperiment::targets() const {
  Blocks Marked;
  for (const LoopClaim &Claim : All.Loops)
    for (const LoopAccess &Site : Claim.Accesses)
      Marked.insert(Site.Inst->getParent());
  for (const Instruction *Site : make_first_range(All.Dependences.Sites))
    Marked.insert(Site->getParent());
  if (!Marked.empty())
    return Marked;
  for (const Function *F : P.functions())
    for (const Instruction &I : instructions(F))
      if (isMarkerCall(I))
        Marked.insert(I.getParent());
  return Marked;
}

Claims ClaimExperiment::unsharedClaims() const {
  Claims Rest = All;
  // No marker has such a class.
  uint64_t Class = UINT64_MAX;
  for (auto [What, First, Second, Question] : Shared) {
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
  Rest.Values.remove_if([&](const auto &Each) {
    return Shared.contains(identityOf(Each.second));
  });
  for (DependenceSite &Site : make_second_range(Rest.Dependences.Sites))
    erase_if(Site.Pairs, [&](unsigned Index) {
      const DependenceClaim &Pair = All.Dependences.Pairs[Index];
      return Shared.contains({BrokenClaim::Dependence, Pair.Source, Pair.Sink});
    });
  for (AliasSite &Site : make_second_range(Rest.Aliases.Sites))
    Site.Pairs.clear();
  for (auto [Index, Pair] : enumerate(Rest.Aliases.Pairs))
    for (const Instruction *Site : {Pair.First, Pair.Second})
      Rest.Aliases.Sites[Site].Pairs.push_back(Index);
  return Rest;
}

} // namespace ptrfuzz::exec
