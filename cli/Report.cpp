#include "triage/report/Report.h"
#include "cli/Command.h"
#include "cli/TriageView.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace ptrfuzz {

static bool awaitsTriage(const WorkFolder &Work) {
  return any_of(Work.listFindings(), [&](StringRef Folder) {
    return !expectedToOptional(
                Work.loadExamination(sys::path::filename(Folder)))
                .value_or(std::nullopt);
  });
}

namespace {

/// Triage and the report read the same files, and would both name a bad one.
struct ReportView : TriageView {
  void onBadInput(Error E) override {
    std::string Message = toString(std::move(E));
    if (Said.insert(Message).second)
      TriageView::onBadInput(createStringError(Message));
  }

  StringSet<> Said;
};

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
            {"for triage, which runs first if a finding has not had it",
             ForTriage}};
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

    ReportView View;
    if (awaitsTriage(Work) || !Options.Known.arguments().empty()) {
      if (Error E = Work.create())
        return E;
      if (Error E = triage(Work, Options, View).takeError())
        return E;
      View.clearProgress();
    }
    Expected<std::vector<Bug>> Bugs = writeReport(
        Work, Folder, [&](Error E) { View.onBadInput(std::move(E)); });
    if (!Bugs)
      return Bugs.takeError();
    size_t New = count_if(*Bugs, [](const Bug &B) { return !B.Known; });
    outs() << "Wrote " << counted(Bugs->size(), "bug") << " (" << New
           << " new, " << Bugs->size() - New << " known) to " << Folder
           << "\nOpen " << Folder << "/index.html\n";
    if (New)
      return ExitStatus::Found;
    return View.BadInputs ? ExitStatus::BadInput : ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createReportCommand() {
  return std::make_unique<ReportCommand>();
}

} // namespace ptrfuzz
