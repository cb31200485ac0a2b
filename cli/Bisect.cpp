#include "cli/Command.h"
#include "cli/CompilerFlags.h"
#include "engine/files/CheckSummary.h"
#include "store/WorkFolder.h"
#include "subject/opt/OptTool.h"
#include "support/ProcessPool.h"
#include "triage/identify/Retest.h"
#include "triage/identify/Symptom.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

struct Outcome {
  /// Unset if that cannot be told.
  std::optional<bool> HasBug;
  std::string Why;

  auto fields() { return std::tie(HasBug, Why); }
};

class BisectCommand : public Command {
  CheckRequest Request;
  std::string Build;
  std::string Cause;
  bool Fixed = false;
  /// If a folder is given.
  std::optional<Reproducer> Seen;

  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("build", "COMMAND", Build,
                         "a shell command that builds the opt"),
              Flag::text("cause", "NAME", Cause,
                         "for a FILE: count only this cause and its relatives"),
              Flag::toggle("fixed", Fixed,
                           "look for the commit that mends it: swap 0 and 1")}},
            {SubjectTitle, Request.Chosen.subjectFlags()},
            {"oracle and limits", Request.Chosen.oracleFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }
  ExitStatus statusOfError() const override { return ExitStatus::StopBisect; }

  /// Flags that cannot work stop the search, and do not skip each commit.
  Error readProgram(SubjectOptions Named) {
    if (Error E = readFile(Request.Files[0]).takeError())
      return E;
    if (Error E = readCompilerFlags(CompilerFlags, Request.Files)
                      .moveInto(Request.Clang))
      return E;
    return Request.Clang.applyTo(Named);
  }

  Error read(ArrayRef<std::string> Paths) {
    SubjectOptions Named = Request.Chosen.Subjects;
    if (Paths.size() != 1 || std::exchange(Named.Opt, "").empty())
      return createStringError(
          "bisect needs --opt, and one file or the folder of a finding or bug");
    Request.Files = Paths;
    if (!sys::fs::is_directory(Paths[0]))
      return readProgram(Named);
    if (!Named.arguments().empty() || !Cause.empty() || CompilerFlags)
      return createStringError(
          Paths[0] + ": a folder has its own subject, cause and program");
    if (Error E = WorkFolder::loadReproducer(Paths[0]).moveInto(Seen))
      return E;
    append_range(Seen->What.OracleArguments,
                 Request.Chosen.oracleArguments(Settings()));
    return Error::success();
  }

  Expected<Outcome> testReproducer(const Reproducer &S) const {
    Expected<Settings> Chosen = S.What.settings();
    if (!Chosen)
      return Chosen.takeError();
    auto Job = [&]() -> Expected<Outcome> {
      Expected<Retest> R = retest(S.What, S.Program,
                                  Request.Chosen.Subjects.Opt, Chosen->Judging);
      if (!R)
        return R.takeError();
      const Judgement &J = R->Judged;
      const CheckRow Row{.Function = S.What.Function,
                         .Subject = S.What.Kind.Subject,
                         .Result = nameOf(J.Result).str(),
                         .Detail = J.Detail,
                         .Cause =
                             J.Findings.empty() ? "" : J.Findings[0].Cause};
      return Outcome{R->Same || R->Absent ? std::optional(R->Same)
                                          : std::nullopt,
                     Row.text()};
    };
    // The opt and Z3 have time limits of their own.
    const TaskResult<Outcome> Made = runInWorker<Outcome>(
        Job, {.Seconds = 0, .Megabytes = Chosen->Allowed.Megabytes});
    if (Made.Death)
      return Outcome{.Why = "the oracle " + Made.Problem};
    if (!Made.Value)
      return createStringError(Made.Problem);
    return *Made.Value;
  }

  /// A pass may be missing from some commits. If the linked LLVM does not know
  /// it either, it is taken for a slip of the pen.
  Expected<Outcome> refusal(Error E) const {
    SubjectOptions Linked = Request.Chosen.Subjects;
    Linked.Opt.clear();
    if (Linked.Plugins.empty() &&
        errorToBool(createSubjects(Linked).takeError()))
      return E;
    return Outcome{.Why = toString(std::move(E))};
  }

  Expected<Outcome> testFile() const {
    if (Error E = OptTool::find(Request.Chosen.Subjects).takeError())
      return Outcome{.Why = toString(std::move(E))};
    Expected<CheckSummary> All = summarizeCheck(Request, /*Seconds=*/0);
    if (!All)
      return refusal(All.takeError());
    if (!All->BadInput.empty())
      return createStringError(All->BadInput);
    Outcome Result{.Why = All->Unfinished};
    for (const CheckRow &Row : All->Rows) {
      if (!Row.Cause.empty() &&
          (Cause.empty() || symptomOf(Row.Cause) == symptomOf(Cause)))
        return Outcome{true, Row.text()};
      // With no witness to replay, concrete runs alone clear nothing. A claim
      // that opt leaves out cannot be the bug that it has shown.
      const bool Cleared = is_contained(
          {nameOf(Verdict::Proved), nameOf(Verdict::Bounded),
           nameOf(Verdict::NoClaim)},
          Row.ResultOfRest.empty() ? Row.Result : Row.ResultOfRest);
      if (!Cleared)
        Result = {.Why = Row.text()};
      else if (&Row == &All->Rows.front())
        Result = {false, Row.text()};
    }
    return Result;
  }

  Expected<Outcome> test() const {
    if (!Build.empty() && sys::ExecuteAndWait("/bin/sh", {"sh", "-c", Build}))
      return Outcome{.Why = "the build failed"};
    return Seen ? testReproducer(*Seen) : testFile();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Paths) override {
    if (Error E = read(Paths))
      return E;
    Expected<Outcome> Result = test();
    if (!Result)
      return Result.takeError();
    const std::optional<bool> HasBug = Result->HasBug;
    if (!HasBug) {
      outs() << "cannot tell: " << Result->Why << '\n';
      return ExitStatus::CannotTell;
    }
    outs() << (*HasBug ? "has the bug: " : "does not have the bug: ")
           << Result->Why << '\n';
    return *HasBug != Fixed ? ExitStatus::Found : ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createBisectCommand() {
  return std::make_unique<BisectCommand>();
}

} // namespace ptrfuzz
