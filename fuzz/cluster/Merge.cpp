#include "fuzz/cluster/Merge.h"
#include "fuzz/corpus/Minimize.h"
#include "support/Run.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ptrfuzz {

/// Merges the statistics, and returns the names of the tasks that are over.
static Expected<std::vector<std::string>>
retireTasks(const SharedFolder &Shared, const MergeOptions &Options,
            Merged &Result, function_ref<void(Error)> OnBadInput) {
  std::vector<std::string> Names;
  std::vector<TaskState> Over;
  for (const std::string &Name : Shared.listTasks()) {
    std::optional<TaskState> Task;
    if (Error E = Shared.loadTask(Name).moveInto(Task)) {
      OnBadInput(std::move(E));
      continue;
    }
    const bool Named = any_of(Options.Ended, [&](const std::string &Label) {
      return Name.starts_with(Label + "-");
    });
    if (!Task) {
      // Without batches, it may be about to write for the first time.
      if (Named || !Shared.listBatches(Name).empty())
        Names.push_back(Name);
    } else if (Named || Task->Ended || Task->isLost()) {
      Result.Killed += !Task->Ended;
      Result.ProgramsJudged += Task->Counted.Programs;
      Names.push_back(Name);
      Over.push_back(std::move(*Task));
    } else {
      ++Result.Running;
    }
  }
  Result.Tasks = Over.size();
  if (Error E = Shared.mergeStats(Over))
    return E;
  return Names;
}

/// Each task's newest batch, then each one's second newest, and so on.
static std::vector<std::string> newestFirst(const SharedFolder &Shared,
                                            ArrayRef<std::string> Tasks) {
  std::multimap<size_t, std::string> ByAge;
  for (const std::string &Task : Tasks)
    for (auto [Age, Path] : enumerate(Shared.listBatches(Task)))
      ByAge.emplace(Age, Path);
  const auto Paths = make_second_range(ByAge);
  return {Paths.begin(), Paths.end()};
}

/// Returns the batches that it has unpacked into \p Local.
static Expected<std::vector<std::string>>
unpack(ArrayRef<std::string> Batches, const WorkFolder &Local, uint64_t Limit,
       Merged &Result, function_ref<void(Error)> OnBadInput) {
  std::vector<std::string> Done;
  for (const std::string &Path : Batches) {
    if (Result.Offered >= Limit) {
      ++Result.BatchesLeft;
      continue;
    }
    Expected<std::vector<std::string>> Programs = SharedFolder::loadBatch(Path);
    if (!Programs) {
      OnBadInput(Programs.takeError());
      continue;
    }
    for (const std::string &Program : *Programs)
      if (Error E = Local.addEntry(Program))
        return E;
    Result.Offered += Programs->size();
    Done.push_back(Path);
  }
  return Done;
}

/// Returns how many entries \p To lacked.
static Expected<uint64_t> copyCorpus(const WorkFolder &From,
                                     const WorkFolder &To) {
  uint64_t Count = 0;
  for (const std::string &Name : From.listEntries()) {
    const std::string Text = From.readEntry(Name);
    if (Text.empty() || To.inCorpus(Text))
      continue;
    if (Error E = To.addEntry(Text))
      return E;
    ++Count;
  }
  return Count;
}

Expected<Merged> mergeTasks(const SharedFolder &Shared, const Settings &Chosen,
                            ArrayRef<std::unique_ptr<Subject>> Subjects,
                            const MergeOptions &Options,
                            function_ref<void(Error)> OnBadInput) {
  if (Error E = Shared.Work.create())
    return E;
  Merged Result;
  std::vector<std::string> Tasks;
  if (Error E =
          retireTasks(Shared, Options, Result, OnBadInput).moveInto(Tasks))
    return E;

  // The many files of a minimization belong on this machine's disk.
  Expected<std::unique_ptr<ScratchFolder>> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  WorkFolder Local((*Scratch)->path());
  if (Error E = Local.create())
    return E;
  std::vector<std::string> Unpacked;
  if (Error E = unpack(newestFirst(Shared, Tasks), Local, Options.MaxPrograms,
                       Result, OnBadInput)
                    .moveInto(Unpacked))
    return E;
  if (Result.Offered) {
    if (Error E = copyCorpus(Shared.Work, Local).takeError())
      return E;
    if (Error E = minimizeCorpus(Local, Chosen, Subjects,
                                 {.Jobs = Options.Jobs}, OnBadInput)
                      .takeError())
      return E;
    if (Error E = copyCorpus(Local, Shared.Work).moveInto(Result.Added))
      return E;
  }
  if (Error E = Shared.packCorpus().takeError())
    return E;

  for (const std::string &Path : Unpacked)
    if (std::error_code EC = sys::fs::remove(Path))
      return createFileError(Path, EC);
  for (const std::string &Task : Tasks)
    Shared.removeTaskIfEmpty(Task);
  return Result;
}

} // namespace ptrfuzz
