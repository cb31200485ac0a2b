#include "fuzz/review/RunLines.h"
#include "subject/Analysis.h"
#include "subject/Pipeline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptrfuzz {

/// With the lines that a backslash continues joined, as by lit.
static std::vector<std::string> scriptOf(StringRef Test) {
  std::vector<std::string> Script;
  bool Continued = false;
  for (const StringRef Line : split(Test, '\n')) {
    const size_t At = Line.find("RUN:");
    if (At == StringRef::npos)
      continue;
    StringRef Rest = Line.substr(At + 4).trim();
    if (!std::exchange(Continued, Rest.consume_back("\\")))
      Script.emplace_back();
    Script.back() += Rest.str() + " ";
  }
  return Script;
}

/// Splits at the pipes and the other separators that are not quoted.
static std::vector<StringRef> commandsIn(StringRef Line) {
  std::vector<StringRef> Commands;
  size_t Start = 0;
  char Quote = 0;
  for (const auto [At, C] : enumerate(Line))
    if (Quote ? C == Quote : C == '"' || C == '\'') {
      Quote = Quote ? '\0' : C;
    } else if (!Quote &&
               (C == '|' || C == ';' || Line.substr(At).starts_with("& "))) {
      Commands.push_back(Line.slice(Start, At).rtrim('&').trim());
      Start = At + 1;
    }
  Commands.push_back(Line.substr(Start).trim());
  return Commands;
}

/// Whether a flag is about what `opt` prints, checks, loads or writes, and not
/// about what the passes do. A test must not make it touch a file.
static bool isPlumbing(StringRef Name, StringRef Value) {
  static const Regex Names(
      "^(S|o|f|stats.*|debug.*|time-.*|verify-.*|disable-verify|load.*|"
      "evaluate-aa-metadata|pass-remarks.*|opt-bisect.*|help.*|version)$|"
      "(^|-)(print|dot|view|dump|export|import|output|file|filename|path|dir|"
      "prefix|summary)($|-)");
  return Names.match(Name) || Name.contains('%') ||
         Value.find_first_of("%/") != StringRef::npos;
}

/// The analysis that \p Step prints, or null.
static const Analysis *printedBy(const PassStep &Step) {
  for (const Analysis *Kind : allAnalyses()) {
    // So `print<memoryssa-walker>` counts as `print<memoryssa>` does.
    const std::string Printer =
        splitPipeline(Kind->Print(LLVM_VERSION_MAJOR).Pipeline).front().text();
    if (StringRef(Step.text()).starts_with(StringRef(Printer).rtrim('>')))
      return Kind;
  }
  return nullptr;
}

static bool onlyLooks(const PassStep &Step) {
  const StringRef Name = Step.Name;
  return printedBy(Step) || Name.starts_with("print") ||
         Name.starts_with("verify") || Name.starts_with("dot-") ||
         Name.starts_with("view-");
}

/// Returns whether \p Pipeline has a subject.
static bool addRuns(std::vector<TestRun> &Runs, const TestRun &Common,
                    StringRef Pipeline) {
  const size_t Before = Runs.size();
  std::vector<PassStep> Steps = splitPipeline(Pipeline);
  for (const PassStep &Step : Steps)
    if (const Analysis *Kind = printedBy(Step))
      Runs.emplace_back(Common).Subject.Analyses = {Kind->Name.str()};
  erase_if(Steps, onlyLooks);
  if (any_of(Steps, [](const PassStep &Step) {
        return Step.Name != "require" && Step.Name != "invalidate";
      }))
    Runs.emplace_back(Common).Subject.Pipelines = {joinPipeline(Steps)};
  return Runs.size() > Before;
}

/// Sets what the arguments of `opt` say in \p Common, and returns the pipeline.
static std::string readArguments(ArrayRef<const char *> Words,
                                 TestRun &Common) {
  std::string Pipeline;
  const StringMap<std::string *> Fields = {
      {"passes", &Pipeline},
      {"p", &Pipeline},
      {"aa-pipeline", &Common.Subject.AAPipeline},
      {"mtriple", &Common.Target.Triple},
      {"data-layout", &Common.Target.Layout},
      {"mcpu", &Common.Target.CPU},
      {"mattr", &Common.Target.Features}};
  while (!Words.empty()) {
    const StringRef Word = Words.consume_front();
    auto [Name, Value] = Word.ltrim('-').split('=');
    if (!Word.starts_with('-') || Name.empty())
      continue;
    // A value may be a word of its own, but not a file or a redirection.
    if (!Word.contains('=') && !Words.empty() &&
        !StringRef(Words[0]).starts_with('-') &&
        (Fields.contains(Name) ||
         StringRef(Words[0]).find_first_of("%<>") == StringRef::npos))
      Value = Words.consume_front();
    if (std::string *Field = Fields.lookup(Name))
      *Field = Value;
    else if (Name.size() == 2 && Name[0] == 'O')
      Pipeline = "default<" + Name.str() + ">";
    else if (!isPlumbing(Name, Value))
      Common.Subject.LLVMFlags.push_back(
          ("-" + Name + (Value.empty() ? "" : "=") + Value).str());
  }
  if (Common.Subject.AAPipeline == "default")
    Common.Subject.AAPipeline.clear();
  sort(Common.Subject.LLVMFlags);
  return Pipeline;
}

RunLines readRunLines(StringRef Test) {
  RunLines Result;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  for (const std::string &Line : scriptOf(Test))
    for (const StringRef Command : commandsIn(Line)) {
      SmallVector<const char *> All;
      cl::TokenizeGNUCommandLine(Command, Saver, All);
      // It may follow `%if ... %{`, `env` or `not`.
      const ArrayRef<const char *> Words =
          ArrayRef(All).drop_until([](StringRef Word) {
            return Word == "opt" || Word == "llc" || Word == "FileCheck";
          });
      if (Words.empty() || Words[0] == StringRef("FileCheck"))
        continue;
      auto LeaveOut = [&](StringRef Why) {
        Result.LeftOut.push_back((Command + ": " + Why).str());
      };
      TestRun Common;
      const std::string Pipeline = readArguments(Words.drop_front(), Common);
      if (Words[0] == StringRef("llc"))
        LeaveOut("only `opt` is reviewed");
      else if (All[0] == StringRef("not"))
        LeaveOut("it is meant to fail");
      else if (StringRef(Pipeline + Common.Subject.AAPipeline).contains('%'))
        LeaveOut("its pipeline has a substitution of lit's");
      else if (!addRuns(Result.Runs, Common, Pipeline))
        LeaveOut("it runs no pass, and prints no analysis that ptrfuzz tests");
    }
  return Result;
}

} // namespace ptrfuzz
