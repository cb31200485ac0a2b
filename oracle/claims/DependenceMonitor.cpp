#include "oracle/claims/DependenceMonitor.h"
#include "ir/Names.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// Past this many touches of one word, only the first and the latest are kept.
/// Those lie furthest from a new one, and nearest to it.
static constexpr size_t MaxExecutions = 256;

std::string DependenceMonitor::describe(const Touch &T) {
  const Access &A = T.What;
  return formatv("{0}{1} {2} {3}",
                 T.Iterations.empty() ? ""
                                      : formatv("in iteration ({0}), ",
                                                make_range(T.Iterations.begin(),
                                                           T.Iterations.end()))
                                            .str(),
                 quote(*A.Inst), A.Write ? "writes" : "reads",
                 describeRange(A.Address, A.Address + A.Size));
}

bool DependenceMonitor::breaks(const DependenceClaim &Claim,
                               const Touch &Source, const Touch &Sink) const {
  const auto Ran = Markers.find(Claim.Call);
  if (Ran == Markers.end() || any_of(Ran->second, std::mem_fn(&Scalar::Marks)))
    return false;
  if (Claim.Kind == Marker::Disjoint)
    return true;
  if (Ran->second[0].Bits.isZero())
    return false;
  if (Claim.Kind == Marker::Distance) {
    const size_t Level = Claim.Directions.size() - 1;
    const APInt &Claimed = Ran->second[DependenceClaim::DistanceOperand].Bits;
    return Claimed !=
           APInt(64, Sink.Iterations[Level] - Source.Iterations[Level])
               .sextOrTrunc(Claimed.getBitWidth());
  }
  return any_of(zip(Claim.Directions, Source.Iterations, Sink.Iterations),
                [](const auto &Level) {
                  const auto [Allowed, From, To] = Level;
                  return !(Allowed & (From < To    ? direction::Less
                                      : From == To ? direction::Equal
                                                   : direction::Greater));
                });
}

void DependenceMonitor::check(const DependenceClaim &Claim,
                              const Touch &Earlier, const Touch &Now) {
  auto Breaks = [&](const Touch &Source, const Touch &Sink) {
    return Source.What.Inst == Claim.Source && Sink.What.Inst == Claim.Sink &&
           breaks(Claim, Source, Sink);
  };
  if ((!Breaks(Earlier, Now) && !Breaks(Now, Earlier)) ||
      !Log.note(Claim.cause(),
                {BrokenClaim::Dependence, Claim.Source, Claim.Sink}))
    return;
  Log.add({Claim.cause(), [&Claim, Earlier, Now] {
             Finding F{.Claim = Claim.text(),
                       .Evidence = {describe(Earlier), "then " + describe(Now),
                                    "they overlap"},
                       .Location = locationOf(*Now.What.Inst),
                       .Traits = formatv("depth {0}", Now.Iterations.size())};
             for (const Access &A : {Earlier.What, Now.What})
               F.Faults.push_back(faultAt(*A.Inst, A.Address, A.Size));
             return F;
           }});
}

void DependenceMonitor::onAccess(const Access &A) {
  const auto *Site = All.Sites.find(A.Inst);
  if (Site == All.Sites.end() || !A.Size)
    return;
  Touch Now{A};
  for (const Loop *L : Site->second.Nest)
    Now.Iterations.push_back(Loops.iteration(L));
  for (uint64_t Word = A.Address / 8; Word <= (A.Address + A.Size - 1) / 8;
       ++Word) {
    std::vector<Touch> &Known = Touches[Word];
    // A long run would otherwise take far longer than its steps say.
    meter().Steps += Known.size() / 4;
    for (const Touch &Earlier : Known)
      if (Earlier.What.overlaps(A) && (Earlier.What.Write || A.Write))
        for (const unsigned Index : Site->second.Pairs)
          check(All.Pairs[Index], Earlier, Now);
    if (Known.size() == MaxExecutions)
      Known.erase(Known.begin() + (MaxExecutions / 8),
                  Known.end() - (MaxExecutions / 8));
    Known.push_back(Now);
  }
}

} // namespace ptrfuzz::exec
