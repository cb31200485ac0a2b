#include "triage/report/Report.h"
#include "cli/Command.h"
#include "cli/views/TriageView.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace ptrfuzz {

/// Whether a finding is in no bug yet. A campaign reduces, but does not group.
static bool awaitsTriage(const WorkFolder &Work) {
  StringSet<> Grouped;
  for (const Bug &B : Work.loadBugs(consumeError))
    Grouped.insert_range(B.Findings);
  return any_of(Work.listFindings(), [&](StringRef Folder) {
    return !Grouped.contains(sys::path::filename(Folder));
  });
}

namespace {

class ReportCommand : public Command {
  TriageOptions Options = {.Jobs =
                               hardware_concurrency().compute_thread_count()};
  std::string Root = WorkFolder::DefaultPath;
  std::string Folder;

  std::vector<FlagGroup> flags() override {
    std::vector<Flag> ForTriage = Options.Known.flags();
    ForTriage.push_back(
        Flag::number("jobs", Options.Jobs, "worker processes", 1, 512));
    return {{"options",
             {Flag::text("work", "DIR", Root, "the work folder"),
              Flag::text("o", "DIR", Folder,
                         "where to write, if not report/ in the work folder")}},
            {"for triage, which runs first", ForTriage}};
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError(
          "report takes no paths; name the work folder with --work");
    WorkFolder Work(Root);
    if (!sys::fs::is_directory(Work.shelfPath(WorkFolder::Shelf::Findings)) &&
        !sys::fs::is_directory(Root + "/bugs"))
      return createStringError("'" + Root +
                               "' is no work folder; name one with --work");
    if (Folder.empty())
      Folder = Root + "/report";

    if (Error E = adoptOptions(Work, Options.Known, /*AsLatest=*/true))
      return E;
    TriageView View;
    Options.Quick = !awaitsTriage(Work);
    Expected<std::vector<Bug>> Bugs = triage(Work, Options, View);
    if (!Bugs)
      return Bugs.takeError();
    View.clearProgress();
    Expected<report::Run> Whole =
        writeReport(Work, Folder, View.BadInputs,
                    [&](Error E) { View.onBadInput(std::move(E)); });
    if (!Whole)
      return Whole.takeError();
    for (const std::string &Problem : Whole->problems())
      if (!is_contained(View.BadInputs, Problem))
        printError(createStringError("no evidence: " + Problem));
    const size_t Count = Whole->Entries.size();
    outs() << "Wrote " << counted(Count, "bug") << " (" << Whole->newCount()
           << " new, " << Count - Whole->newCount() << " known) to " << Folder
           << "\nOpen " << Folder << "/index.html\n";
    return statusOf(Whole->outcome());
  }
};

} // namespace

std::unique_ptr<Command> createReportCommand() {
  return std::make_unique<ReportCommand>();
}

} // namespace ptrfuzz
