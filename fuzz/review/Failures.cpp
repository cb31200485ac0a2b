#include "fuzz/review/Failures.h"
#include "fuzz/Deduplicator.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
class ProblemCollector : public TriageListener {
public:
  explicit ProblemCollector(std::vector<std::string> &Problems)
      : Problems(Problems) {}

  void onProgress(StringRef, size_t, size_t) override {}
  void onBadInput(Error E) override {
    Problems.push_back(toString(std::move(E)));
  }
  void onLeftOut(StringRef) override {}
  // Such a finding stays a bug, with its program as it was found.
  void onSkipped(StringRef, StringRef) override {}

private:
  std::vector<std::string> &Problems;
};
} // namespace

Expected<Failures> reduceSome(const WorkFolder &Found,
                              const WorkFolder &Scratch,
                              const TriageOptions &Options,
                              size_t MostReductions,
                              std::vector<std::string> &Problems) {
  constexpr size_t ExamplesOfCause = 2;
  ProblemCollector Listener(Problems);
  std::map<std::string, std::vector<Reproducer>> ByCause;
  for (const std::string &Folder : Found.listFindings())
    if (Expected<Reproducer> R = WorkFolder::loadReproducer(Folder))
      ByCause[R->What.Kind.Subject + ": " + R->What.Kind.Cause].push_back(*R);
    else
      Listener.onBadInput(R.takeError());
  for (std::vector<Reproducer> &Examples : make_second_range(ByCause))
    std::ranges::sort(Examples, {},
                      [](const Reproducer &R) { return R.Program.size(); });
  if (Error E = Scratch.create())
    return E;

  Failures Result;
  for (const size_t Rank : seq(ExamplesOfCause))
    for (auto &[Cause, Examples] : ByCause) {
      // Each step of a hang's reduction would take as long as the limit.
      const bool Slow = passedLimit(Examples[0].What);
      if (Rank == 0 && (Slow || !MostReductions))
        Result.Others.push_back(Cause);
      if (Slow || !MostReductions || Rank >= Examples.size())
        continue;
      --MostReductions;
      if (Error E = Scratch
                        .keep(WorkFolder::Shelf::Findings, Examples[Rank].What,
                              Examples[Rank].Program)
                        .takeError())
        return E;
    }

  Expected<std::vector<Bug>> Bugs = triage(Scratch, Options, Listener);
  if (!Bugs)
    return Bugs.takeError();
  std::ranges::sort(*Bugs, {},
                    [](const Bug &B) { return B.Example.Instructions; });
  for (const Bug &B : *Bugs) {
    if (B.Known)
      continue;
    if (std::optional<report::Entry> E =
            expectedToOptional(report::Entry::of(B)))
      Result.Reduced.push_back(std::move(*E));
    else
      Result.Others.push_back(B.Example.Signature.text());
  }
  return Result;
}

} // namespace ptrfuzz
