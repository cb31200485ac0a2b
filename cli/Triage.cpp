#include "cli/Command.h"
#include "cli/views/TriageView.h"
#include "fuzz/Mutator.h"
#include "triage/Artifacts.h"
#include "triage/identify/Severity.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace ptrfuzz {

/// The files among \p Loose in which \p B shows.
static std::vector<std::string> filesWith(const Bug &B,
                                          const FindingsByFile &Loose) {
  std::vector<std::string> Files;
  for (const auto &[File, Ids] : Loose)
    if (any_of(Ids, [&](const std::string &Id) {
          return is_contained(B.Findings, Id);
        }))
      Files.push_back(json::fixUTF8(File));
  return Files;
}

namespace {

class TriageCommand : public Command {
  TriageOptions Options = {.Jobs =
                               hardware_concurrency().compute_thread_count()};
  Settings Chosen;
  std::string Root = WorkFolder::DefaultPath;
  bool JSON = false;

  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("work", "DIR", Root, "the work folder"),
              Flag::number("jobs", Options.Jobs, "worker processes", 1, 512),
              Flag::toggle("quick", Options.Quick,
                           "only reduce and group; run nothing natively"),
              Flag::toggle("json", JSON, "print a JSON object for each bug"),
              allFlag(Chosen.Subjects.All)}},
            {"known bugs", Options.Known.flags()},
            {SubjectTitle, Chosen.subjectFlags()},
            {"oracle and limits, for artifacts", Chosen.oracleFlags()}};
  }

  static void printJSON(const Bug &B, const WorkFolder &Work,
                        const FindingsByFile &Loose) {
    json::Object O = toJSON(B);
    O["severity"] = nameOf(severityOf(B));
    O["path"] = json::fixUTF8(Work.bugPath(B));
    O["files"] = filesWith(B, Loose);
    outs() << json::Value(std::move(O)) << '\n';
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Artifacts) override {
    WorkFolder Work(Root);
    if (Artifacts.empty() &&
        !sys::fs::is_directory(Work.shelfPath(WorkFolder::Shelf::Findings)))
      return createStringError(
          "'" + Root + "' is no work folder; give --work, or files to triage");
    if (Error E = adoptOptions(Work, Options.Known, /*AsLatest=*/false))
      return E;
    Expected<Stats> Totals = Work.loadStats();
    if (!Totals)
      return Totals.takeError();
    TriageView View;
    FindingsByFile Loose;
    if (Error E = addArtifacts(Work, Artifacts, Chosen, Options, View)
                      .moveInto(Loose))
      return E;
    for (const auto &[File, Ids] : Loose)
      if (Ids.empty())
        View.onSkipped(File, "no subject fails on it; name the one that did");
    Expected<std::vector<Bug>> Bugs = triage(Work, Options, View);
    if (!Bugs)
      return Bugs.takeError();

    View.clearProgress();
    if (JSON)
      for (const Bug &B : *Bugs)
        printJSON(B, Work, Loose);
    else
      View.printBugs(*Bugs, Work);
    std::vector<std::string> Problems = describe(Totals->gaps());
    if (Artifacts.empty() && Bugs->empty() && Totals->Verdicts.empty())
      Problems.emplace_back(NothingTested);
    for (const std::string &Problem : Problems)
      printError(createStringError("no evidence: " + Problem));
    return statusOf(
        outcomeOf(any_of(*Bugs, [](const Bug &B) { return !B.Known; }),
                  !Problems.empty() || !View.BadInputs.empty()));
  }
};

} // namespace

std::unique_ptr<Command> createTriageCommand() {
  return std::make_unique<TriageCommand>();
}

} // namespace ptrfuzz
