#include "cli/Command.h"
#include "cli/CompilerFlags.h"
#include "engine/files/CheckSummary.h"
#include "store/WorkFolder.h"
#include "subject/Analysis.h"
#include "support/Compilers.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

static Settings defaultSettings() {
  return {.Judging = {.SolverSeconds = 5}, .Allowed = {.Seconds = 10}};
}

namespace {

class InterestingCommand : public Command {
  CheckRequest Request{{.Chosen = defaultSettings()}};
  std::string Script;
  std::string Cause;
  std::string Detail;
  bool AllowUndef = false;
  unsigned Seconds = 60;

  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("script", "PATH", Script,
                         "write a test that keeps what is wrong in FILE now"),
              Flag::text("cause", "NAME", Cause, "count only this cause"),
              Flag::text("detail", "TEXT", Detail,
                         "count only a crash whose message has this"),
              Flag::toggle("allow-undef", AllowUndef,
                           "also count a program that uses undef"),
              Flag::duration("time", Seconds, "limit for the whole test")}},
            {SubjectTitle, Request.Chosen.subjectFlags()},
            {"oracle and limits", Request.Chosen.oracleFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }

  Error readFolder(const std::string &Folder) {
    if (!Request.Chosen.Subjects.arguments().empty())
      return createStringError(Folder + ": a folder has its own subject");
    Expected<Reproducer> Seen = WorkFolder::loadReproducer(Folder);
    if (!Seen)
      return Seen.takeError();
    Record &R = Seen->What;
    append_range(R.OracleArguments,
                 Request.Chosen.oracleArguments(defaultSettings()));
    if (Cause.empty())
      Cause = R.Violation ? R.Violation->Cause : R.Kind.Cause;
    Request.Files = {WorkFolder::programPath(Folder)};
    return R.settings().moveInto(Request.Chosen);
  }

  /// The words that test another file for what \p Row has.
  std::vector<std::string> commandFor(const CheckRow &Row) const {
    SubjectOptions Alone = Request.Chosen.Subjects;
    // A file's own markers or pairs need no subject.
    if (Row.Subject != "markers" && Row.Subject != "pair") {
      Alone.Analyses = Alone.Pipelines = {};
      (findAnalysis(Row.Subject) ? Alone.Analyses
                                 : Alone.Pipelines) = {Row.Subject};
    }
    std::vector<std::string> Words = {
        sys::fs::getMainExecutable(nullptr, nullptr), "interesting",
        "--cause=" + Row.Cause, "--time=" + std::to_string(Seconds)};
    append_range(Words, Alone.arguments());
    append_range(Words, Request.Chosen.oracleArguments(defaultSettings()));
    if (const std::string &Text = Detail.empty() ? Row.Detail : Detail;
        !Text.empty())
      Words.push_back("--detail=" + Text);
    if (AllowUndef || Row.UsesUndef)
      Words.emplace_back("--allow-undef");
    return Words;
  }

  /// The script comes back to this folder, so relative paths keep their sense.
  Error writeScript(const CheckRow &Row) const {
    SmallString<128> Here;
    if (const std::error_code EC = sys::fs::current_path(Here))
      return createFileError(".", EC);
    const std::string &File = Request.Files[0];
    std::vector<std::string> Flags;
    if (isSourceFile(File)) {
      const StringRef Home = sys::path::parent_path(File);
      Flags = {"--", "-iquote", Home.empty() ? "." : Home.str()};
      append_range(Flags, CompilerFlags.value_or(std::vector<std::string>()));
    }
    if (sys::fs::equivalent(Script, File))
      return createStringError("--script would overwrite " + File);
    std::string Text;
    raw_string_ostream OS(Text);
    OS << "#!/bin/sh\n"
       << "# A test for llvm-reduce and C-Vise: 0 if the bug is there.\n"
       << "name=" << shellCommand(sys::path::filename(File).str()) << '\n'
       << "file=$(realpath -- \"${1:-$name}\") || exit\n"
       << shellCommand({"cd", Here.str().str()}) << " || exit\n"
       << "exec " << shellCommand(commandFor(Row)) << " \"$file\" "
       << shellCommand(Flags) << '\n';
    if (Error E = replaceFile(Script, Text))
      return E;
    const std::error_code EC = sys::fs::setPermissions(
        Script, sys::fs::owner_all | sys::fs::all_read | sys::fs::all_exe);
    return EC ? createFileError(Script, EC) : Error::success();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Paths) override {
    if (Paths.size() != 1)
      return createStringError(
          "interesting needs one file, or the folder of a finding or bug");
    Request.Files = Paths;
    if (Error E = sys::fs::is_directory(Paths[0])
                      ? readFolder(Paths[0])
                      : readFile(Paths[0]).takeError())
      return E;
    if (Error E = readCompilerFlags(CompilerFlags, Request.Files)
                      .moveInto(Request.Clang))
      return E;
    // A reducer is quick to bring these in, and clang's IR would hide them.
    Request.Clang.Flags.insert(
        Request.Clang.Flags.begin(),
        {"-Werror=uninitialized", "-Werror=return-type"});
    Expected<CheckSummary> All = summarizeCheck(Request, Seconds);
    if (!All)
      return All.takeError();

    std::string Why = All->Unfinished + All->BadInput;
    for (const CheckRow &Row : All->Rows) {
      if (Row.Cause.empty() || (!Cause.empty() && Row.Cause != Cause) ||
          !StringRef(Row.Detail).contains(Detail))
        continue;
      if (Row.UsesUndef && !AllowUndef && Script.empty()) {
        Why = "@" + Row.Function + " uses undef";
        continue;
      }
      if (Error E = Script.empty() ? Error::success() : writeScript(Row))
        return E;
      outs() << "interesting: " << Row.text() << '\n';
      return ExitStatus::Success;
    }
    if (Why.empty())
      Why = Cause.empty() ? "no finding" : "no such finding of " + Cause;
    if (!Script.empty())
      return createStringError("no script is written: " + Why);
    outs() << "not interesting: " << Why << '\n';
    return ExitStatus::Boring;
  }
};

} // namespace

std::unique_ptr<Command> createInterestingCommand() {
  return std::make_unique<InterestingCommand>();
}

} // namespace ptrfuzz
