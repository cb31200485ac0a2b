#include "oracle/Runs.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t MaxExamples = 8;

Runs::Runs(Source &Original, exec::Experiment &E, const OracleOptions &Options,
           ArrayRef<Witness> Given)
    : Usual(Options.within({AddressModel::Mappable, Options.TryPoison})),
      Code(*Original.Code), Inputs(Code, Usual, &Original.Trials), E(E),
      LastStep(Options.Frugal ? SaturatingAdd(meter().Steps, Options.MaxSteps)
                              : UINT64_MAX) {
  for (const Witness &Input : Given)
    if (exec::isPossible(Code, Input, Options.inputs()))
      Suggested.push_back(&Input);
  if (const exec::Bytecode *Output = E.versioned())
    Inputs.aimAt(*Output);
  if (E.raisesAlignment())
    Inputs.aimAtAlignments();
}

void Runs::count(const exec::Outcome &Run) {
  ++Conclusive;
  Broken += Run.Broken;
  Shortest = std::min(Shortest.value_or(UINT64_MAX), Run.LongestLoop);
  if (Run.Broken)
    ShortestBroken = std::min(ShortestBroken, Run.LongestLoop);
}

void Runs::noteReason(const std::string &Why) {
  if (!Why.empty() && !StringRef(Reason).contains(exec::NotModelled))
    Reason = Why;
}

void Runs::runLast(const Witness *Input) {
  ++meter().Runs;
  const exec::Outcome Run =
      Input ? E.runShared(*Input, Inputs.stepLimit(), Inputs.sourceRun())
            : exec::Outcome{.Reason = Inputs.reason()};
  if (!Run.Conclusive)
    return noteReason(Run.Reason);
  Inputs.keepLast(Run.Path);
  if (!Usual.Frugal && Examples.size() < MaxExamples)
    Examples.push_back(*Input);
  count(Run);
}

void Runs::continueTo(unsigned Count) {
  Others += Suggested.size();
  for (const Witness *Input : std::exchange(Suggested, {}))
    if (exec::Outcome Run = E.run(*Input, Usual.MaxSteps); Run.Conclusive)
      count(Run);
  for (; Tried < Count && !Inputs.exhausted() && meter().Steps < LastStep;
       ++Tried)
    runLast(Inputs.next());
}

void Runs::explore(unsigned Count) {
  if (Further || !Usual.Inputs)
    return;
  Further.emplace(Code, Usual);
  const unsigned Known = Conclusive;
  const unsigned Offered = Others;
  Further->Insists = !coverage().first;
  while (exec::Trial *Found = E.Findings.empty() && meter().Steps < LastStep
                                  ? Further->next()
                                  : nullptr) {
    ++Others;
    Inputs.adopt(*Found);
    runLast(&*Found->Seen.Input);
    Further->Insists = Further->Insists && !coverage().first;
  }
  if (Conclusive > Known || Others == Offered)
    noteReason(Further->Reason);
  if (Conclusive > Known)
    continueTo(Tried + Count);
}

void Runs::tryOutside(unsigned Count) {
  if (!Conclusive)
    return;
  Inputs.Tight = true;
  continueTo(Tried + Count);
}

std::pair<unsigned, unsigned> Runs::coverage() {
  if (!Targets)
    Targets = E.targets();
  return {count_if(*Targets,
                   [&](const BasicBlock *B) { return E.Ran.contains(B); }),
          Targets->size()};
}

std::string Runs::describe() const {
  std::string Text = formatv("the interpreter tried {0} inputs, and {1} ran "
                             "without UB, of which {2} broke the claim",
                             Tried + Others, Conclusive, Broken);
  return Conclusive < Tried ? Text + "; another ended " + Reason : Text;
}

} // namespace ptrfuzz
