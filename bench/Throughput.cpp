#include "bench/Bench.h"
#include "bench/support/Discoveries.h"
#include "support/Run.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// Prints the programs a second of two campaigns from an empty corpus: a usual
/// one, and one after \p Change.
static Error compareRates(const BenchOptions &Options, StringRef Usual,
                          const Twine &Changed,
                          function_ref<void(CampaignOptions &)> Change) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  std::array<double, 2> Rates{};
  for (auto [Index, Rate] : enumerate(Rates)) {
    std::unique_ptr<ScratchFolder> Work;
    if (Error E = ScratchFolder::create().moveInto(Work))
      return E;
    CampaignOptions Run = {.Chosen = Options.Chosen,
                           .Work = Work->path(),
                           .Seconds = Options.Seconds,
                           .Seed = Options.Seed};
    Run.Chosen.Subjects.Opt.clear();
    if (Index)
      Change(Run);
    Discoveries Seen;
    if (Error E = Seen.watch(Run))
      return E;
    Rate = Seen.Total.Programs / Seen.Total.Seconds;
  }
  outs() << formatv("{0} s each from an empty corpus, seed {1}:\n\n"
                    "| {2}, programs/s | {3}, programs/s | Ratio |\n"
                    "|--:|--:|--:|\n| {4:f0} | {5:f0} | {6:f2} |\n\n",
                    Options.Seconds, Options.Seed, Usual, Changed.str(),
                    Rates[0], Rates[1], Rates[1] / Rates[0]);
  outs().flush();
  return Error::success();
}

Error benchOpt(const BenchOptions &Options) {
  StringRef Given = Options.Chosen.Subjects.Opt;
  StringRef Opt = Given.empty() ? "opt-22" : Given;
  return compareRates(
      Options, "In process", "Through " + Opt,
      [&](CampaignOptions &Run) { Run.Chosen.Subjects.Opt = Opt; });
}

Error benchJobs(const BenchOptions &Options) {
  return compareRates(Options, "One job", "Two jobs",
                      [](CampaignOptions &Run) { Run.Jobs = 2; });
}

} // namespace ptrfuzz
