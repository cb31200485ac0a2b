#include "cli/Command.h"
#include "cli/CompilerFlags.h"
#include "cli/views/CheckView.h"
#include "engine/files/Checker.h"
#include "ir/ProgramFolder.h"
#include "store/Stats.h"
#include "subject/source/Database.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace ptrfuzz {

static std::string titleOf(const json::Object &Result) {
  std::optional<StringRef> Demangled = Result.getString("demangled");
  return formatv("{0}: {1}{2}: {3}",
                 Result.getString("location").value_or(textOf(Result, "file")),
                 Demangled ? "" : "@",
                 Demangled.value_or(textOf(Result, "function")),
                 textOf(Result, "subject"));
}

static bool isFinding(StringRef Name) {
  return Name == nameOf(Verdict::Crash) || Name == nameOf(Verdict::Unsound);
}

static bool isUndecided(StringRef Name) {
  return Name == nameOf(Verdict::Unknown) ||
         Name == nameOf(Verdict::Unsupported);
}

static void printResult(raw_ostream &OS, const json::Object &Result) {
  StringRef Name = textOf(Result, "verdict");
  OS << titleOf(Result) << ": ";
  if (isFinding(Name) || isUndecided(Name))
    WithColor(OS, isFinding(Name) ? raw_ostream::RED : raw_ostream::YELLOW,
              /*Bold=*/true)
        << Name;
  else
    OS << Name;
  if (StringRef Detail = textOf(Result, "detail").trim(); !Detail.empty())
    OS << " (" << Detail << ")";
  OS << '\n';

  for (const std::string &Step : stringsOf(Result, "steps"))
    OS << "  - " << Step << '\n';
  if (const auto Gone = stringsOf(Result, "dropped"); !Gone.empty())
    printDropped(OS << "  ", {Gone.begin(), Gone.end()});

  std::vector<Finding> Findings;
  json::Path::Root Root;
  if (const json::Value *List = Result.get("findings"))
    if (!fromJSON(*List, Findings, Root))
      printError(Root.getError());
  for (const Finding &F : Findings) {
    print(OS, F);
    OS << '\n';
  }
}

namespace {

class CheckCommand : public Command, CheckListener {
  CheckRequest Request;
  bool JSON = false;
  bool Strict = false;

  CheckView View;
  VerdictCounts Verdicts;
  uint64_t BadInputs = 0;
  uint64_t OwnBugs = 0;
  uint64_t Modules = 0;

  std::vector<FlagGroup> flags() override {
    return {
        {"options",
         {Flag::text("after", "FILE", Request.After,
                     "judge whether FILE refines BEFORE"),
          Flag::text("function", "REGEX", Request.Function,
                     "judge only the functions whose name has a match"),
          jobsFlag(Request.Jobs),
          Flag::toggle("json", JSON, "print a JSON object for each verdict"),
          Flag::toggle("verbose", Request.Chosen.Judging.Verbose,
                       "say why each function got its verdict"),
          Flag::toggle("strict", Strict,
                       "also fail on unknown and unsupported"),
          Flag::toggle("emit-claims", Request.EmitClaims,
                       "print what the subject said, as IR; do not judge"),
          maxFileSizeFlag(Request.MaxFileMegabytes)}},
        {SubjectTitle, Request.Chosen.subjectFlags()},
        {"oracle and limits", Request.Chosen.oracleFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }

  Error validate(ArrayRef<std::string> Paths) const {
    if (Paths.empty())
      return createStringError("check needs a file or a folder");
    if (Request.EmitClaims && JSON)
      return createStringError("--emit-claims prints IR, so drop --json");
    if (Request.After.empty())
      return Error::success();
    if (Paths.size() > 1)
      return createStringError("--after takes one BEFORE file, but '" +
                               Paths[1] + "' is a second");
    if (Request.EmitClaims || !Request.Chosen.Subjects.arguments().empty())
      return createStringError(
          "--after runs no subject, so drop SUBJECT and --emit-claims");
    return Error::success();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Paths) override {
    // With no path before it, `--` only ends the options.
    std::vector<std::string> AfterDashes;
    if (CompilerFlags && Paths.empty()) {
      AfterDashes.swap(*CompilerFlags);
      Paths = AfterDashes;
    }
    if (Error E = validate(Paths))
      return E;
    auto OnError = [&](Error E) { onBadInput(std::move(E)); };
    for (const std::string &Path : Paths)
      append_range(Request.Files,
                   Request.After.empty()
                       ? listProgramFiles(Path, OnError, printWarning)
                       : std::vector{Path});
    std::vector<std::string> All = Request.Files;
    All.push_back(Request.After);
    if (Error E = readCompilerFlags(CompilerFlags, All).moveInto(Request.Clang))
      return E;
    if (Request.After.empty())
      Request.Files =
          expandDatabases(Request.Files, Request.Clang, OnError, printWarning);
    if (Error E = checkFiles(Request, *this, errs()))
      return E;
    View.clearProgress();
    // Judging nothing must not look like success.
    if (Verdicts.empty() && !Modules && !BadInputs)
      return createStringError(Request.Function.empty()
                                   ? "clang emits no function for those files"
                                   : "--function matches no function");
    if (!JSON && !Request.EmitClaims && !Verdicts.empty())
      printSummary();

    auto Names = make_first_range(Verdicts);
    if (any_of(Names, isFinding) ||
        (Strict && (OwnBugs || any_of(Names, isUndecided))))
      return ExitStatus::Found;
    return BadInputs ? ExitStatus::BadInput : ExitStatus::Success;
  }

  void onBadInput(Error E) override {
    ++BadInputs;
    View.clearProgress();
    printError(std::move(E));
  }

  void onProgress(uint64_t Done, uint64_t Items, uint64_t Read) override {
    View.showProgress(formatv("judged {0} of the {1} in {2} of {3}", Done,
                              counted(Items, "function"), Read,
                              counted(Request.Files.size(), "file")));
  }

  void onResult(const json::Object &Result) override {
    View.clearProgress();
    if (std::optional<StringRef> Text = Result.getString("module")) {
      // Modules cannot be concatenated, so part them as split-file expects.
      outs() << ";--- " << ++Modules << ".ll\n; " << titleOf(Result) << '\n'
             << *Text;
      return;
    }
    ++Verdicts[textOf(Result, "verdict").str()];
    if (isUndecided(textOf(Result, "verdict")))
      View.noteUndecided(textOf(Result, "verdict"), textOf(Result, "detail"),
                         titleOf(Result));
    if (JSON)
      outs() << json::Value(json::Object(Result)) << '\n';
    else
      printResult(Request.EmitClaims ? errs() : outs(), Result);
    outs().flush();

    OwnBugs += Result.get("internal_error") || Result.get("disagreement");
    if (std::optional<StringRef> What = Result.getString("disagreement"))
      printError(createStringError(
          titleOf(Result) +
          ": BUG IN PTRFUZZ, please report it with this input: the solver and "
          "the interpreter disagree: " +
          *What));
  }

  void printSummary() const {
    View.printReasons(outs());
    outs() << counted(sum_of(make_second_range(Verdicts)), "verdict") << ": "
           << describe(Verdicts);
    if (BadInputs)
      outs() << "; " << counted(BadInputs, "bad input");
    if (OwnBugs)
      outs() << "; " << counted(OwnBugs, "failure") << " of ptrfuzz itself";
    outs() << '\n';
  }
};

} // namespace

std::unique_ptr<Command> createCheckCommand() {
  return std::make_unique<CheckCommand>();
}

} // namespace ptrfuzz
