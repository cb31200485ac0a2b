#include "fuzz/cluster/Merge.h"
#include "cli/Command.h"
#include "fuzz/Harness.h"
#include "fuzz/Mutator.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

class MergeCommand : public Command {
  Settings Chosen = fuzzingSettings();
  std::string Root = WorkFolder::DefaultPath;
  MergeOptions Options{.Jobs = hardware_concurrency().compute_thread_count()};

  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("work", "DIR", Root, "the shared work folder"),
              Flag::number("jobs", Options.Jobs, "processes that minimize", 1,
                           1024),
              Flag::list("ended", "NAME", Options.Ended,
                         "take the tasks named NAME-* for ended"),
              Flag::number("max-programs", Options.MaxPrograms,
                           "leave further batches for the next merge", 1),
              allFlag(Chosen.Subjects.All)}},
            {SubjectTitle, Chosen.subjectFlags()}};
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError(
          "merge takes no paths; name the shared folder with --work, or join "
          "two work folders with `corpus import`");
    const SharedFolder Shared(Root);
    if (!Shared.Work.exists())
      return createStringError("'" + Root +
                               "' is no work folder; name one with --work");
    std::vector<std::unique_ptr<Subject>> Subjects;
    if (Error E = createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects))
      return E;
    bool Skipped = false;
    Expected<Merged> Result =
        mergeTasks(Shared, Chosen, Subjects, Options, [&](Error E) {
          Skipped = true;
          printError(std::move(E));
        });
    if (!Result)
      return Result.takeError();
    outs() << "Merged " << counted(Result->Tasks, "task") << " ("
           << Result->Killed << " killed) that judged "
           << counted(Result->ProgramsJudged, "program") << "; "
           << Result->Running << " still running\nAdded " << Result->Added
           << " of " << counted(Result->Offered, "program")
           << " to the corpus\n";
    if (Result->BatchesLeft)
      outs() << "Batches left for the next merge: " << Result->BatchesLeft
             << '\n';
    return Skipped ? ExitStatus::BadInput : ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createMergeCommand() {
  return std::make_unique<MergeCommand>();
}

} // namespace ptrfuzz
