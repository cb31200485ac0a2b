#include "bench/Bench.h"
#include "fuzz/campaign/Campaign.h"
#include "ir/ProgramFile.h"
#include "ir/ProgramFolder.h"
#include "support/Run.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

struct FirstFinding : CampaignListener {
  bool onProgress(const Stats &SoFar) override {
    if (!Seconds && !SoFar.Findings.empty())
      Seconds = SoFar.Seconds;
    return true;
  }

  std::optional<double> Seconds;
};

} // namespace

static Expected<std::vector<std::string>> readCorpus(const WorkFolder &Work) {
  Error Problems = Error::success();
  std::vector<std::string> Files =
      listProgramFiles(Work.corpusPath(), [&](Error E) {
        Problems = joinErrors(std::move(Problems), std::move(E));
      });
  if (Problems)
    return Problems;
  std::vector<std::string> Programs;
  for (const std::string &File : Files)
    if (Error E = readFile(File).moveInto(Programs.emplace_back()))
      return E;
  return Programs;
}

/// Programs a second with no generator and no oracle.
static Expected<double> subjectRate(const BenchOptions &Options,
                                    ArrayRef<std::string> Programs) {
  Stopwatch Watch;
  uint64_t Count = 0;
  while (Watch.seconds() < std::min(Options.Seconds, 3U)) {
    for (const std::string &Text : Programs) {
      LLVMContext Context;
      Expected<std::unique_ptr<Module>> M =
          parseProgram(Text, "corpus", Context);
      if (!M)
        return M.takeError();
      for (const std::unique_ptr<Subject> &S : Options.Subjects)
        S->run(*definedFunctions(**M).front());
    }
    Count += Programs.size();
  }
  return Count / Watch.seconds();
}

/// Programs a second in a campaign from the empty folder \p Work.
static Expected<double>
campaignRate(const BenchOptions &Options, const Settings &Chosen,
             ArrayRef<std::unique_ptr<Subject>> Subjects,
             const ScratchFolder &Work, FirstFinding &First,
             unsigned Jobs = 1) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  CampaignOptions Run = {.Chosen = Chosen,
                         .Work = Work.path(),
                         .Seconds = Options.Seconds,
                         .Jobs = Jobs,
                         .Seed = Options.Seed};
  if (Error E = findTarget().moveInto(Run.TargetPath))
    return E;
  Stats Total;
  if (Error E = runCampaign(Run, Subjects, First, Total))
    return E;
  return Total.Programs / Total.Seconds;
}

/// The same through \p Opt, or in process if that is empty.
static Expected<double> rateThrough(const BenchOptions &Options,
                                    StringRef Opt) {
  Settings Chosen = Options.Chosen;
  Chosen.Subjects.Opt = Opt;
  std::unique_ptr<ScratchFolder> Work;
  if (Error E = ScratchFolder::create().moveInto(Work))
    return E;
  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects))
    return E;
  FirstFinding Unused;
  return campaignRate(Options, Chosen, Subjects, *Work, Unused);
}

Error benchOpt(const BenchOptions &Options) {
  StringRef Given = Options.Chosen.Subjects.Opt;
  StringRef Opt = Given.empty() ? "opt-22" : Given;
  double Inside = 0;
  double Outside = 0;
  if (Error E = rateThrough(Options, "").moveInto(Inside))
    return E;
  if (Error E = rateThrough(Options, Opt).moveInto(Outside))
    return E;
  outs() << formatv("One job for {0} s from an empty corpus, seed {1}:\n\n"
                    "| In process, programs/s | Through {2}, programs/s | "
                    "Ratio |\n|--:|--:|--:|\n| {3:f0} | {4:f0} | {5:f2} |\n\n",
                    Options.Seconds, Options.Seed, Opt, Inside, Outside,
                    Outside / Inside);
  outs().flush();
  return Error::success();
}

Error benchJobs(const BenchOptions &Options) {
  std::array<double, 2> Rates{};
  for (auto [Index, Rate] : enumerate(Rates)) {
    std::unique_ptr<ScratchFolder> Work;
    if (Error E = ScratchFolder::create().moveInto(Work))
      return E;
    FirstFinding Unused;
    if (Error E = campaignRate(Options, Options.Chosen, Options.Subjects, *Work,
                               Unused, Index + 1)
                      .moveInto(Rate))
      return E;
  }
  outs() << formatv("{0} s each from an empty corpus, seed {1}:\n\n"
                    "| One job, programs/s | Two jobs, programs/s | Ratio |\n"
                    "|--:|--:|--:|\n| {2:f0} | {3:f0} | {4:f2} |\n\n",
                    Options.Seconds, Options.Seed, Rates[0], Rates[1],
                    Rates[1] / Rates[0]);
  outs().flush();
  return Error::success();
}

Error benchThroughput(const BenchOptions &Options) {
  std::unique_ptr<ScratchFolder> Work;
  if (Error E = ScratchFolder::create().moveInto(Work))
    return E;
  FirstFinding First;
  double Rate = 0;
  if (Error E =
          campaignRate(Options, Options.Chosen, Options.Subjects, *Work, First)
              .moveInto(Rate))
    return E;
  Expected<std::vector<std::string>> Corpus =
      readCorpus(WorkFolder(Work->path()));
  if (!Corpus)
    return Corpus.takeError();
  Expected<double> Alone = subjectRate(Options, *Corpus);
  if (!Alone)
    return Alone.takeError();

  outs() << formatv(
      "One job for {0} s from an empty corpus, seed {1}:\n\n"
      "| Fuzzer, programs/s | Parsing and subjects alone, programs/s | Ratio | "
      "Corpus | First finding, s |\n|--:|--:|--:|--:|--:|\n"
      "| {2:f0} | {3:f0} | {4:f3} | {5} | {6} |\n\n",
      Options.Seconds, Options.Seed, Rate, *Alone, Rate / *Alone,
      Corpus->size(),
      First.Seconds ? formatv("{0:f1}", *First.Seconds).str() : "none");
  outs().flush();
  return Error::success();
}

} // namespace ptrfuzz
