// This ptrfuzz beside another, such as the last release. The two run at the
// same time, so that both meet the same machine.

#include "bench/Bench.h"
#include "fuzz/campaign/Campaign.h"
#include "support/ProcessPool.h"
#include "support/Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

/// The signatures of one known bug count once.
static size_t distinctBugs(const Stats &Total) {
  const KnownBugs Known = cantFail(KnownBugs::load({}));
  std::set<std::string> Bugs;
  for (const auto *Counts : {&Total.NewBugs, &Total.KnownBugs})
    for (const std::string &Signature : make_first_range(*Counts)) {
      const KnownBug *Entry =
          Known.find(Signature, {.LLVMVersion = LLVM_VERSION_STRING});
      Bugs.insert(Entry ? Entry->Title : Signature);
    }
  return Bugs.size();
}

static Expected<Stats> runFuzz(const BenchOptions &Options,
                               const std::string &Tool, uint64_t Seed,
                               bool IsOurs) {
  std::unique_ptr<ScratchFolder> Work;
  if (Error E = ScratchFolder::create().moveInto(Work))
    return E;
  std::vector<std::string> Command = {
      Tool, "fuzz", "--work=" + Work->path(), "--seed=" + utostr(Seed),
      "--time=" + utostr(Options.Seconds) + "s"};
  append_range(Command, Options.Chosen.Subjects.arguments());
  if (Options.Chosen.Subjects.All)
    Command.emplace_back("--all");
  if (IsOurs)
    append_range(Command, Options.Chosen.oracleArguments(fuzzingSettings()));
  Expected<RunResult> Run = runProgram(Command, {.Allowed = {0, 0}});
  if (!Run)
    return Run.takeError();
  Expected<Stats> Total = WorkFolder(Work->path()).loadStats();
  if (Total && !Total->Programs)
    return createStringError(Tool + " judged no program: " + Run->End.Output);
  return Total;
}

Error benchRace(const BenchOptions &Options) {
  if (!Options.Seconds)
    return createStringError("--time must not be 0");
  Expected<std::string> Target = findTarget();
  if (!Target)
    return Target.takeError();
  const std::string Ours = sys::path::parent_path(*Target).str() + "/ptrfuzz";
  const std::array Tools = {Ours,
                            Options.Against.empty() ? Ours : Options.Against};

  outs() << formatv("One job each for {0} s from an empty corpus, beside {1}:"
                    "\n\n| Seed | Programs/s | Theirs | Ratio | Distinct bugs "
                    "| Theirs | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n",
                    Options.Seconds, Tools[1]);
  using Pair = std::array<double, 2>;
  auto PrintRow = [](StringRef Name, Pair Rates, Pair Bugs) {
    outs() << formatv(
        "| {0} | {1:f0} | {2:f0} | {3:f2} | {4:f1} | {5:f1} | {6:f2} |\n", Name,
        Rates[0], Rates[1], Rates[0] / Rates[1], Bugs[0], Bugs[1],
        Bugs[0] / Bugs[1]);
    outs().flush();
  };
  Pair MeanRates{};
  Pair MeanBugs{};
  for (const uint64_t Seed :
       seq(Options.Seed, Options.Seed + Options.Repeats)) {
    Pair Rates{};
    Pair Bugs{};
    std::string Problem;
    auto Do = [&](size_t I) {
      return runFuzz(Options, Tools[I], Seed, I == 0);
    };
    auto OnResult = [&](size_t I, TaskResult<Stats> &Result) {
      Problem += Result.Problem;
      if (!Result.Value)
        return;
      Rates[I] = Result.Value->Programs / Result.Value->Seconds;
      Bugs[I] = distinctBugs(*Result.Value);
      MeanRates[I] += Rates[I] / Options.Repeats;
      MeanBugs[I] += Bugs[I] / Options.Repeats;
    };
    if (Error E =
            forEachTask<Stats>({2, 2, /*Isolated=*/true, {0, 0}}, Do, OnResult))
      return E;
    if (!Problem.empty())
      return createStringError(Problem);
    PrintRow(utostr(Seed), Rates, Bugs);
  }
  PrintRow("Mean", MeanRates, MeanBugs);
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
