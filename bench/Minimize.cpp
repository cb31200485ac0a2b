#include "bench/Bench.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "support/ProcessPool.h"
#include "support/Run.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {

static constexpr unsigned Jobs = 2;
static constexpr size_t Repeats = 32;

/// With the positions of the programs that have each.
using FeatureSet = std::map<std::string, std::set<size_t>>;

/// Asks the subjects themselves, and shares no code with the minimizer.
static Expected<FeatureSet>
featuresOf(ArrayRef<std::string> Programs,
           ArrayRef<std::unique_ptr<Subject>> Subjects) {
  auto Do = [&](size_t I) {
    LLVMContext Context;
    const std::unique_ptr<Module> M =
        cantFail(parseProgram(Programs[I], "", Context));
    std::vector<std::string> Names;
    for (const std::unique_ptr<Subject> &S : Subjects) {
      if (!isAimedAt(*M, S->name()))
        continue;
      for (const Function *F : definedFunctions(*M)) {
        std::unique_ptr<Module> Owner;
        const Answer TheAnswer = S->run(extractProgram(*F, Owner));
        Names.push_back(formatv("{0} says {1}", S->name(),
                                static_cast<int>(TheAnswer.What)));
        for (const uint64_t Feature : TheAnswer.Features)
          Names.push_back(formatv("{0} does {1}", S->name(), Feature));
      }
    }
    return Names;
  };
  FeatureSet Found;
  auto OnResult = [&](size_t I, TaskResult<std::vector<std::string>> &Names) {
    for (const std::string &Name : Names.Value.value_or(
             std::vector{"dies of " + contentName(Programs[I])}))
      Found[Name].insert(I);
  };
  if (Error E = forEachTask<std::vector<std::string>>({Programs.size(), Jobs},
                                                      Do, OnResult))
    return E;
  return Found;
}

static Error measure(ArrayRef<std::string> Programs, const FeatureSet &All,
                     ArrayRef<std::unique_ptr<Subject>> Subjects) {
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  const WorkFolder Work(Folder->path());
  if (Error E = Work.create())
    return E;
  for (const std::string &Text : Programs)
    if (Error E = Work.addSeed(Text))
      return E;

  const std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string Tool = (sys::path::parent_path(Self) + "/ptrfuzz").str();
  std::optional<sys::ProcessStatistics> Used;
  const Stopwatch Clock;
  // The status is 2 if a program is deadly. Such a one stays.
  const int Status = sys::ExecuteAndWait(
      Tool,
      {Tool, "corpus", "minimize", "--jobs", std::to_string(Jobs), "--work",
       Folder->path()},
      std::nullopt, {"", "", ""}, 0, 0, nullptr, nullptr, &Used);
  const double Seconds = Clock.seconds();
  std::vector<std::string> Kept;
  copy_if(Programs, std::back_inserter(Kept),
          [&](StringRef Text) { return Work.inCorpus(Text); });
  if (!Used || (Status != 0 && Kept.size() == Programs.size()))
    return createStringError("corpus minimize failed");
  Expected<FeatureSet> Left = featuresOf(Kept, Subjects);
  if (!Left)
    return Left.takeError();
  size_t Lost = 0;
  size_t Unsteady = 0;
  for (const auto &[Name, Holders] : All) {
    if (Left->contains(Name))
      continue;
    // Some passes go by addresses, and do not always do the same to a program.
    const std::vector Again(Repeats, Programs[*Holders.begin()]);
    Expected<FeatureSet> Shown = featuresOf(Again, Subjects);
    if (!Shown)
      return Shown.takeError();
    const size_t Times = (*Shown)[Name].size();
    ++(Times == Repeats ? Lost : Unsteady);
    errs() << formatv("missing: {0}, which shows in {1} of {2} repeats\n", Name,
                      Times, Repeats);
  }
  outs() << "| Jobs | Programs | Kept | Features | Lost | Unsteady | Seconds | "
            "CPU seconds |\n|---|---|---|---|---|---|---|---|\n"
         << formatv(
                "| {0} | {1} | {2} | {3} | {4} | {5} | {6:f1} | {7:f1} |\n\n",
                Jobs, Programs.size(), Kept.size(), All.size(), Lost, Unsteady,
                Seconds,
                std::chrono::duration<double>(Used->TotalTime).count());
  return Lost ? createStringError("features were lost") : Error::success();
}

Error benchMinimize(const BenchOptions &Options) {
  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects({.All = true}).moveInto(Subjects))
    return E;
  std::set<std::string> Distinct;
  for (uint64_t Seed = Options.Seed; Distinct.size() < Options.CorpusSize;
       ++Seed) {
    LLVMContext Context;
    Random Rng(Seed);
    Distinct.insert(printProgram(
        *generate(allShapes()[Seed % allShapes().size()], Rng, Context)));
  }
  const std::vector Programs(Distinct.begin(), Distinct.end());
  Expected<FeatureSet> All = featuresOf(Programs, Subjects);
  if (!All)
    return All.takeError();
  return measure(Programs, *All, Subjects);
}

} // namespace ptrfuzz
