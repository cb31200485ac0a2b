#include "bench/Bench.h"
#include "fuzz/Campaign.h"
#include "native/Run.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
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

/// Programs a second in a campaign from an empty corpus.
static Expected<double> campaignRate(const BenchOptions &Options,
                                     const Settings &Chosen) {
  std::unique_ptr<ScratchFolder> Work;
  if (Error E = ScratchFolder::create().moveInto(Work))
    return E;
  CampaignOptions Run = {.Chosen = Chosen,
                         .Work = Work->path(),
                         .Seconds = Options.Seconds,
                         .Seed = Options.Seed};
  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = joinErrors(
          findTarget().moveInto(Run.TargetPath),
          createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects)))
    return E;
  FirstFinding Unused;
  Stats Total;
  if (Error E = runCampaign(Run, Subjects, Unused, Total))
    return E;
  return Total.Programs / Total.Seconds;
}

Error benchOpt(const BenchOptions &Options) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  Settings Linked = Options.Chosen;
  Settings Other = Options.Chosen;
  Linked.Subjects.Opt.clear();
  if (Other.Subjects.Opt.empty())
    Other.Subjects.Opt = "opt-22";
  double Inside = 0;
  double Outside = 0;
  if (Error E = campaignRate(Options, Linked).moveInto(Inside))
    return E;
  if (Error E = campaignRate(Options, Other).moveInto(Outside))
    return E;
  outs() << formatv("One job for {0} s from an empty corpus, seed {1}:\n\n"
                    "| In process, programs/s | Through {2}, programs/s | "
                    "Ratio |\n|--:|--:|--:|\n| {3:f0} | {4:f0} | {5:f2} |\n\n",
                    Options.Seconds, Options.Seed, Other.Subjects.Opt, Inside,
                    Outside, Outside / Inside);
  outs().flush();
  return Error::success();
}

Error benchThroughput(const BenchOptions &Options) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  SmallString<128> Root;
  if (std::error_code EC = sys::fs::createUniqueDirectory("ptrfuzz", Root))
    return errorCodeToError(EC);
  scope_exit Discard([&] { std::ignore = sys::fs::remove_directories(Root); });

  CampaignOptions Run = {.Chosen = Options.Chosen,
                         .Work = Root.str().str(),
                         .Seconds = Options.Seconds,
                         .Seed = Options.Seed};
  if (Error E = findTarget().moveInto(Run.TargetPath))
    return E;
  FirstFinding First;
  Stats Total;
  if (Error E = runCampaign(Run, Options.Subjects, First, Total))
    return E;
  Expected<std::vector<std::string>> Corpus = readCorpus(WorkFolder(Run.Work));
  if (!Corpus)
    return Corpus.takeError();
  Expected<double> Alone = subjectRate(Options, *Corpus);
  if (!Alone)
    return Alone.takeError();

  double Rate = Total.Programs / Total.Seconds;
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
