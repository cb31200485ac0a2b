// How soon campaigns from an empty corpus find which bugs, beside another
// ptrfuzz, beside the same without Z3, and beside plain Csmith.
//
// A bug is found when the campaign has reduced a finding to its signature.

#include "bench/Bench.h"
#include "bench/support/Cases.h"
#include "bench/support/Discoveries.h"
#include "bench/support/PlainCsmith.h"
#include "fuzz/campaign/Campaign.h"
#include "ir/ProgramFile.h"
#include "store/Versioned.h"
#include "support/ProcessPool.h"
#include "support/Run.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {
namespace {

constexpr double Never = std::numeric_limits<double>::infinity();

struct Variant {
  StringLiteral Name;
  /// Null if it is no campaign of this program.
  void (*Change)(CampaignOptions &);
};

constexpr Variant Variants[] = {
    {"ptrfuzz", [](CampaignOptions &) {}},
    {"against", nullptr},
    {"no-z3", [](CampaignOptions &O) { O.Chosen.Judging.SolverBudget = 0; }},
    {"csmith", nullptr},
};

class Hunt {
public:
  Hunt(const BenchOptions &Options, std::string Root)
      : Options(Options), Root(std::move(Root)) {}

  Error run();

private:
  Error runOne(const Variant &V, unsigned Repeat) const;
  std::string folderOf(const Variant &V, unsigned Repeat) const;
  void printCounts(StringRef Name, ArrayRef<Discoveries> Bags) const;
  Error printCases(ArrayRef<Discoveries> Bags) const;
  std::string bugOf(const std::string &Signature) const;
  double timeOf(const Discoveries &B, const std::string &Signature) const;

  const BenchOptions &Options;
  std::string Root;
  KnownBugs Known = cantFail(KnownBugs::load({}));
  std::string Release = Options.Subjects.front()->version().substr(0, 2);
};

} // namespace

static double median(std::vector<double> Values) {
  sort(Values);
  return (Values[Values.size() / 2] + Values[(Values.size() - 1) / 2]) / 2;
}

static std::string wholeText(double Value) {
  return Value == Never ? "-" : formatv("{0:f0}", Value).str();
}

static std::string listOf(ArrayRef<double> Values) {
  return join(map_to_vector(Values, wholeText), ", ");
}

std::string Hunt::folderOf(const Variant &V, unsigned Repeat) const {
  return formatv("{0}/{1}-llvm{2}-{3}s-{4}j-seed{5}", Root, V.Name, Release,
                 Options.Seconds, Options.Jobs, Options.Seed + Repeat);
}

/// Runs the `fuzz` of \p Tool, and notes when it announces each signature.
static Error watchOther(const std::string &Tool, const CampaignOptions &Run,
                        Discoveries &Result) {
  std::vector<std::string> Command = {Tool,
                                      "fuzz",
                                      "--work=" + Run.Work,
                                      "--seed=" + utostr(Run.Seed),
                                      "--time=" + utostr(Run.Seconds) + "s",
                                      "--jobs=" + utostr(Run.Jobs)};
  append_range(Command, Run.Chosen.Subjects.arguments());
  if (Run.Chosen.Subjects.empty())
    Command.emplace_back("--all");
  std::unique_ptr<Worker> Other;
  if (Error E = Worker::fork([&] { execute(Command); }, {0, 0}).moveInto(Other))
    return E;
  std::string Output;
  raw_string_ostream Echo(Output);
  Other->Echo = &Echo;
  const Stopwatch Clock;
  for (size_t Read = 0; !Other->poll(); Worker::waitForAny(Other.get()))
    for (size_t End = 0; (End = Output.find('\n', Read)) != std::string::npos;
         Read = End + 1)
      if (const auto [Kind, Rest] =
              StringRef(Output).slice(Read, End).split(": ");
          Kind == "bug" || Kind == "known")
        Result.Found.try_emplace(Rest.rsplit(": ").first.str(),
                                 Clock.seconds());
  Result.Programs = expectedToOptional(WorkFolder(Run.Work).loadStats())
                        .value_or(Stats())
                        .Programs;
  return Result.Programs
             ? Error::success()
             : createStringError(Tool + " judged no program: " + Output);
}

Error Hunt::runOne(const Variant &V, unsigned Repeat) const {
  CampaignOptions Run = {.Chosen = Options.Chosen,
                         .Work = folderOf(V, Repeat),
                         .Seconds = Options.Seconds,
                         .Jobs = Options.Jobs,
                         .Seed = Options.Seed + Repeat};
  if (sys::fs::exists(Run.Work + ".json"))
    return Error::success();
  if (sys::fs::exists(Run.Work))
    return createStringError(Run.Work + " is left from a run that did not end");
  Discoveries Result;
  if (V.Name == "against") {
    if (Error E = watchOther(Options.Against, Run, Result))
      return E;
  } else if (!V.Change) {
    if (Error E = runPlainCsmith(Run.Seed, Run.Seconds, Result.Found)
                      .moveInto(Result.Programs))
      return E;
  } else {
    V.Change(Run);
    Run.Chosen.Subjects.All = Run.Chosen.Subjects.empty();
    if (Error E = Result.watch(Run))
      return E;
  }
  return Result.saveBeside(Run.Work);
}

/// The signatures of one known bug count once.
std::string Hunt::bugOf(const std::string &Signature) const {
  const KnownBug *Entry = Known.find(Signature, {.LLVMVersion = Release});
  return Entry ? Entry->Title : Signature;
}

double Hunt::timeOf(const Discoveries &B, const std::string &Signature) const {
  double First = Never;
  for (const auto &[Other, When] : B.Found)
    if (bugOf(Other) == bugOf(Signature))
      First = std::min(First, When);
  return First;
}

void Hunt::printCounts(StringRef Name, ArrayRef<Discoveries> Bags) const {
  auto Each = [&](auto Figure) {
    auto Values = map_range(Bags, Figure);
    return std::vector<double>(Values.begin(), Values.end());
  };
  auto CountsAt = [&](double Seconds) {
    return Each([&](const Discoveries &B) {
      std::set<std::string> Bugs;
      for (const auto &[Signature, When] : B.Found)
        if (When <= Seconds)
          Bugs.insert(bugOf(Signature));
      return Bugs.size();
    });
  };
  outs() << formatv(
      "| {0} | {1:f1} | {2}", Name,
      median(Each(std::mem_fn(&Discoveries::Programs))) / Options.Seconds,
      wholeText(median(Each([](const Discoveries &B) {
        return B.Found.empty() ? Never
                               : *min_element(make_second_range(B.Found));
      }))));
  for (const double Part : {0.1, 1.0 / 3, 1.0})
    outs() << formatv(" | {0:f1}", median(CountsAt(Part * Options.Seconds)));
  outs() << " | " << listOf(CountsAt(Options.Seconds)) << " |\n";
}

Error Hunt::printCases(ArrayRef<Discoveries> Bags) const {
  std::vector<Case> Cases;
  if (Error E = loadCases().moveInto(Cases))
    return E;
  erase_if(Cases, [&](const Case &C) {
    return !C.header("unsound-on").contains(Release);
  });
  Cases.resize(std::min<size_t>(Cases.size(), Options.Count));
  outs()
      << "| Case | Signature | Median s | In each run |\n|---|---|--:|---|\n";
  std::vector<double> Totals(Bags.size());
  auto Do = [&](size_t I) { return Cases[I].signatureOf(Cases[I].Text); };
  auto OnResult = [&](size_t I, TaskResult<std::string> &Result) {
    const std::string Signature =
        Result.Value.value_or("triage " + Result.Problem);
    std::vector<double> Times;
    for (auto [B, Total] : zip(Bags, Totals))
      Total += Times.emplace_back(timeOf(B, Signature)) != Never;
    outs() << formatv("| {0} | {1} | {2} | {3} |\n", Cases[I].Name, Signature,
                      wholeText(median(Times)), listOf(Times));
  };
  if (Error E = forEachTask<std::string>(
          {Cases.size(), 1, /*Isolated=*/true, {.Seconds = 600}}, Do, OnResult))
    return E;
  outs() << formatv("| Found of {0} | | | {1} |\n\n", Cases.size(),
                    listOf(Totals));
  return Error::success();
}

Error Hunt::run() {
  std::vector<const Variant *> Chosen;
  for (const Variant &V : Variants)
    if ((Options.Variants.empty() || is_contained(Options.Variants, V.Name)) &&
        (V.Name != "against" || !Options.Against.empty()))
      Chosen.push_back(&V);
  if (Chosen.size() < Options.Variants.size())
    return createStringError(
        "--variant: one is unknown or given twice, or lacks --against");

  // The variants take turns, so that all meet the same machine.
  std::string Problem;
  auto Do = [&](size_t I) {
    return toString(runOne(*Chosen[I % Chosen.size()], I / Chosen.size()));
  };
  auto OnResult = [&](size_t, TaskResult<std::string> &Result) {
    Problem += Result.Value.value_or(Result.Problem);
  };
  const unsigned Cores = hardware_concurrency().compute_thread_count();
  if (Error E = forEachTask<std::string>({Chosen.size() * Options.Repeats,
                                          std::max(Cores / Options.Jobs, 1U),
                                          /*Isolated=*/true,
                                          {0, 0}},
                                         Do, OnResult))
    return E;
  if (!Problem.empty())
    return createStringError(Problem);

  outs() << formatv(
      "Distinct bugs in LLVM {0}: medians of {1} runs from seed {2}, with {3} "
      "each.\n\n| Run | Programs/s | First bug, s | After {4} s | After {5} s "
      "| After {6} s | In each run |\n|---|--:|--:|--:|--:|--:|---|\n",
      Release, Options.Repeats, Options.Seed,
      Options.Jobs == 1 ? "one job" : utostr(Options.Jobs) + " jobs",
      Options.Seconds / 10, Options.Seconds / 3, Options.Seconds);
  std::vector<Discoveries> First;
  for (const Variant *V : Chosen) {
    std::vector<Discoveries> Bags(Options.Repeats);
    for (auto [Repeat, B] : enumerate(Bags))
      if (Error E = loadVersioned<Discoveries>(folderOf(*V, Repeat) + ".json")
                        .moveInto(B))
        return E;
    printCounts(V->Name, Bags);
    if (First.empty())
      First = std::move(Bags);
  }
  outs() << '\n';
  return printCases(First);
}

Error benchHunt(const BenchOptions &Options) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  std::unique_ptr<ScratchFolder> Scratch;
  if (Error E = ScratchFolder::create().moveInto(Scratch))
    return E;
  const std::string Root =
      Options.Work.empty() ? Scratch->path() : Options.Work;
  if (const std::error_code EC = sys::fs::create_directories(Root))
    return createFileError(Root, EC);
  return Hunt(Options, Root).run();
}

} // namespace ptrfuzz
