#include "bench/Bench.h"
#include "bench/support/Discoveries.h"
#include "bench/support/Processes.h"
#include "fuzz/campaign/Campaign.h"
#include "support/Run.h"
#include "llvm/Support/FormatVariadic.h"

#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {
namespace {

constexpr unsigned Periods = 12;

/// A part of the run, with the totals at its end.
struct Period {
  double Seconds = 0;
  double CpuSeconds = 0;
  uint64_t Programs = 0;
  std::vector<double> Megabytes;
  /// The peak of any one process.
  double Largest = 0;
};

/// Prints a row for each period, as it ends.
class Sampler : public Discoveries {
public:
  Sampler(const WorkFolder &Work, unsigned Seconds)
      : Work(Work), Length(static_cast<double>(Seconds) / Periods) {
    sample(Stats());
    Done.push_back(std::exchange(Now, {}));
  }

  bool onProgress(const Stats &SoFar) override {
    Discoveries::onProgress(SoFar);
    if (SoFar.Seconds - Now.Seconds >= std::min(1.0, Length / 4))
      sample(SoFar);
    if (SoFar.Seconds >= Length * Done.size())
      endPeriod(SoFar);
    return Done.size() <= Periods;
  }

  /// These take the periods after \p From, up to \p To.
  double rate(unsigned From, unsigned To, double Period::*Clock) const {
    return (Done[To].Programs - Done[From].Programs) /
           std::max(Done[To].*Clock - Done[From].*Clock, 1e-3);
  }
  double medianMegabytes(unsigned From, unsigned To) const {
    std::vector<double> All;
    for (unsigned I = From + 1; I <= To; ++I)
      append_range(All, Done[I].Megabytes);
    sort(All);
    return All[All.size() / 2];
  }

private:
  void sample(const Stats &SoFar) {
    Now.Seconds = SoFar.Seconds;
    Now.Programs = SoFar.Programs;
    Now.CpuSeconds = 0;
    Now.Megabytes.push_back(0);
    for (const ProcessInfo &P : processTree(getpid())) {
      Now.CpuSeconds += P.CpuSeconds;
      Now.Megabytes.back() += P.ResidentMegabytes;
      Now.Largest = std::max(Now.Largest, P.ResidentMegabytes);
    }
  }

  void endPeriod(const Stats &SoFar) {
    sample(SoFar);
    Done.push_back(std::exchange(Now, {.Seconds = SoFar.Seconds}));
    unsigned Last = Done.size() - 1;
    outs() << formatv("| {0:f0} | {1:f0} | {2:f0} | {3:f0} | {4:f0} | {5:f0} | "
                      "{6} | {7} | {8} | {9} |\n",
                      SoFar.Seconds, rate(Last - 1, Last, &Period::Seconds),
                      rate(Last - 1, Last, &Period::CpuSeconds),
                      medianMegabytes(Last - 1, Last),
                      *max_element(Done[Last].Megabytes), Done[Last].Largest,
                      Work.corpusSize(), Work.listFindings().size(),
                      SoFar.Disagreements, SoFar.InternalErrors);
    outs().flush();
  }

  const WorkFolder &Work;
  double Length;
  /// The first stands for the start.
  std::vector<Period> Done;
  Period Now;
};

} // namespace

Error benchSoak(const BenchOptions &Options) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  std::unique_ptr<ScratchFolder> Scratch;
  if (Error E = ScratchFolder::create().moveInto(Scratch))
    return E;
  CampaignOptions Run = {.Chosen = Options.Chosen,
                         .Work = Options.Work.empty() ? Scratch->path()
                                                      : Options.Work,
                         .Jobs = Options.Jobs,
                         .Seed = Options.Seed};
  Run.Chosen.Subjects.All = Run.Chosen.Subjects.arguments().empty();

  outs() << formatv(
      "{0} s, seed {1}, jobs {2}:\n\n"
      "| Until, s | Programs/s | Programs/CPU s | Median MiB | "
      "Peak MiB | Of one process | Corpus | Findings kept | Disagreements | "
      "Internal errors |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      Options.Seconds, Options.Seed, Options.Jobs);
  outs().flush();
  WorkFolder Work(Run.Work);
  Sampler Seen(Work, Options.Seconds);
  if (Error E = Seen.watch(Run))
    return E;

  if (!Options.Work.empty())
    if (Error E = Seen.saveBeside(Options.Work))
      return E;

  auto Change = [&](double Period::*Clock) {
    return Seen.rate(Periods - 2, Periods, Clock) / Seen.rate(2, 4, Clock);
  };
  outs() << formatv(
      "\nThe last sixth over the second: rate {0:f2}, rate by CPU time {1:f2}, "
      "median memory {2:f2}. In {3} programs: {4} disagreements, {5} internal "
      "errors.\n\n",
      Change(&Period::Seconds), Change(&Period::CpuSeconds),
      Seen.medianMegabytes(Periods - 2, Periods) / Seen.medianMegabytes(2, 4),
      Seen.Total.Programs, Seen.Total.Disagreements, Seen.Total.InternalErrors);
  outs().flush();
  return Error::success();
}

} // namespace ptrfuzz
