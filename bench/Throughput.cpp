#include "bench/Bench.h"
#include "bench/support/Discoveries.h"
#include "subject/Catalog.h"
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

/// Generates and judges \p Count programs, of which \p Under gets \p Together
/// at a time. Returns the programs a second.
static Expected<double> rateOf(Subject &Under, const BenchOptions &Options,
                               size_t Count, size_t Together) {
  Engine Judge(Options.Chosen);
  // A campaign does that only for the findings that it keeps.
  Judge.AsksAgainAlone = false;
  Random Rng(Options.Seed);
  const Stopwatch Clock;
  for (size_t Done = 0; Done < Count; Done += Together) {
    LLVMContext Context;
    std::vector<Program> Programs;
    Batch Ahead;
    while (Programs.size() < std::min(Together, Count - Done)) {
      const Program &P = Programs.emplace_back(Program::entered(
          generate(*shapesFor(Under.name()).front(), Rng, Context)));
      Judge.adapt(*P.Owner, &Under);
      Ahead.request(P, &Under);
    }
    Ahead.run();
    for (const Program &P : Programs)
      if (const std::string Problem =
              Judge.evaluate(P, &Under, Ahead)[0].Breakdown;
          !Problem.empty())
        return createStringError(Problem);
  }
  return Count / Clock.seconds();
}

Error benchSvf(const BenchOptions &Options) {
  outs() << formatv(
      "{0} programs in batches, and a tenth of them one by one, "
      "seed {1}:\n\n| Analysis | In batches, programs/s | One run "
      "each, programs/s | Ratio |\n|---|--:|--:|--:|\n",
      Options.Count, Options.Seed);
  for (const KnownSubject &Row : knownSubjects()) {
    SubjectOptions Own = Row.options();
    Own.Svf = Options.Chosen.Subjects.Svf;
    std::unique_ptr<Subject> Under;
    double Batched = 0;
    double Alone = 0;
    if (!Own.isPointsTo())
      continue;
    if (Error E = createLoneSubject(Own).moveInto(Under))
      return E;
    if (Error E = rateOf(*Under, Options, Options.Count, Under->batchSize())
                      .moveInto(Batched))
      return E;
    if (Error E = rateOf(*Under, Options, divideCeil(Options.Count, 10), 1)
                      .moveInto(Alone))
      return E;
    outs() << formatv("| `{0}` | {1:f0} | {2:f0} | {3:f1} |\n", Row.Name,
                      Batched, Alone, Batched / Alone);
    outs().flush();
  }
  outs() << '\n';
  return Error::success();
}

Error benchJobs(const BenchOptions &Options) {
  return compareRates(Options, "One job", "Two jobs",
                      [](CampaignOptions &Run) { Run.Jobs = 2; });
}

} // namespace ptrfuzz
