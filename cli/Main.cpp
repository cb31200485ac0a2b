#include "cli/Command.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/WithColor.h"

#include <z3.h>

using namespace llvm;
using namespace ptrfuzz;

static constexpr std::array Subcommands = {
    Subcommand{"check",
               "Judge every function in files or folders of IR, C or C++",
               "[SUBJECT] [options] PATH... [-- CFLAGS]\n"
               "       ptrfuzz check [options] BEFORE --after AFTER",
               createCheckCommand},
    Subcommand{"gen", "Print or save generated programs", "[options]",
               createGenCommand},
    Subcommand{"fuzz", "Search for programs that LLVM gets wrong",
               "[SUBJECT] [options] [-- CFLAGS]", createFuzzCommand},
    Subcommand{"review", "Search a patch for regressions, and print a comment",
               "--opt NEW --baseline OLD [options] [TEST...] [-- CFLAGS]",
               createReviewCommand},
    Subcommand{"status", "Show how the campaigns in a work folder are doing",
               "[--work DIR] [--json]", createStatusCommand},
    Subcommand{"report", "Write drafts, tests, scripts and a page for the bugs",
               "[--work DIR] [-o DIR]", createReportCommand},
    Subcommand{"diff", "Compare builds or alias pipelines on the same programs",
               "[SUBJECT] --opt A --opt B [options] [PATH...]\n"
               "       ptrfuzz diff [SUBJECT] --aa-pipeline A --aa-pipeline B "
               "[options] [PATH...]",
               createDiffCommand},
    Subcommand{"triage", "Reduce, group and confirm findings: one entry a bug",
               "[SUBJECT] [--work DIR] [options] [ARTIFACT...]",
               createTriageCommand},
    Subcommand{"bisect", "Tell `git bisect run` whether an opt has a bug",
               "--opt PATH [--build COMMAND] [options] FOLDER\n"
               "       ptrfuzz bisect --opt PATH [SUBJECT] [options] FILE "
               "[-- CFLAGS]",
               createBisectCommand},
    Subcommand{"interesting",
               "Tell llvm-reduce or C-Vise whether a file still has a bug",
               "[--script PATH] [SUBJECT] [options] FILE [-- CFLAGS]\n"
               "       ptrfuzz interesting --script PATH [options] FOLDER",
               createInterestingCommand},
    Subcommand{"corpus", "Add programs to a work folder, or shrink its corpus",
               "import [SUBJECT] [--work DIR] PATH... [-- CFLAGS]\n"
               "       ptrfuzz corpus minimize [SUBJECT] [--work DIR]",
               createCorpusCommand},
    Subcommand{"merge", "Gather what tasks have left in a shared work folder",
               "[SUBJECT] [--work DIR] [options]", createMergeCommand},
    Subcommand{"list", "Show the known subjects and shapes", "[--json]",
               createListCommand},
    Subcommand{"completion",
               "Print a script that completes commands in a shell",
               "bash|zsh|fish", createCompletionCommand},
    Subcommand{"manual", "Print the man page", "", createManualCommand},
};

ArrayRef<Subcommand> ptrfuzz::subcommands() { return Subcommands; }

void ptrfuzz::printError(Error E) {
  outs().flush();
  WithColor::error(errs(), "ptrfuzz") << toString(std::move(E)) << '\n';
}

void ptrfuzz::printWarning(StringRef Text) {
  outs().flush();
  WithColor::warning(errs(), "ptrfuzz") << Text << '\n';
}

void ptrfuzz::printDropped(raw_ostream &OS,
                           const std::set<std::string> &Names) {
  if (!Names.empty())
    OS << "Dropped before the test, so that an older opt can read the rest: "
       << join(Names, ", ") << '\n';
}

std::string ptrfuzz::counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

static void printOverview(raw_ostream &OS) {
  OS << "ptrfuzz finds wrong answers in LLVM's pointer analyses, and in the "
        "passes that\nrely on them.\n\n"
        "usage: ptrfuzz COMMAND [options]\n\n";
  for (const Subcommand &S : Subcommands)
    OS << "  " << left_justify(S.Name, 13) << S.Summary << '\n';
  OS << "\n`ptrfuzz COMMAND --help` lists a command's options, and `ptrfuzz "
        "--version` the\nversions in use. Exit status: 1 a new finding, else 2 "
        "bad "
        "usage, bad input or a run\nthat tested nothing, else 0.\n";
}

static Expected<ExitStatus> run(const Subcommand &S, StringRef Invocation,
                                ArrayRef<std::string> Arguments,
                                ExitStatus &OnError) {
  bool Help = false;
  std::vector<Flag> Flags = {Flag::toggle("help", Help, ""),
                             Flag::toggle("h", Help, "")};
  std::unique_ptr<Command> Chosen = S.Create();
  OnError = Chosen->statusOfError();
  for (const FlagGroup &Group : Chosen->flags())
    append_range(Flags, Group.Flags);
  if (const auto *Dashes = find(Arguments, "--");
      Dashes != Arguments.end() && Chosen->takesCompilerFlags()) {
    Chosen->CompilerFlags.emplace(Dashes + 1, Arguments.end());
    Arguments = {Arguments.begin(), Dashes};
  }
  Expected<std::vector<std::string>> Words = parseFlags(Flags, Arguments);
  if (!Words)
    return Words.takeError();
  if (!Help) {
    Chosen->Invocation = Invocation;
    return Chosen->run(*Words);
  }
  outs() << S.Summary << ".\n\nusage: ptrfuzz " << S.Name << ' ' << S.Usage
         << '\n';
  std::unique_ptr<Command> Defaults = S.Create();
  for (const FlagGroup &Group : Defaults->flags()) {
    outs() << '\n' << Group.Title << ":\n";
    printFlags(outs(), Group.Flags);
  }
  return ExitStatus::Success;
}

static Expected<ExitStatus> dispatch(ArrayRef<std::string> Words,
                                     ExitStatus &OnError) {
  if (Words.size() < 2) {
    printOverview(errs());
    return ExitStatus::BadInput;
  }
  StringRef Name = Words[1];
  for (const Subcommand &S : Subcommands)
    if (S.Name == Name)
      return run(S, Words[0], Words.drop_front(2), OnError);
  if (Name == "--help" || Name == "-h" || Name == "help") {
    printOverview(outs());
    return ExitStatus::Success;
  }
  if (Name == "--version") {
    outs() << "ptrfuzz " PTRFUZZ_VERSION "\nLLVM " LLVM_VERSION_STRING "\nZ3 "
           << Z3_get_full_version() << '\n';
    return ExitStatus::Success;
  }
  return createStringError("unknown command '" + Name +
                           "'; `ptrfuzz --help` lists them");
}

int main(int Argc, char **Argv) {
  ExitStatus OnError = ExitStatus::BadInput;
  Expected<ExitStatus> Status =
      dispatch(std::vector<std::string>(Argv, Argv + Argc), OnError);
  // Left to itself, LLVM would exit with 1, which means a finding.
  outs().flush();
  if (Status && outs().has_error())
    Status = createFileError("standard output", outs().error());
  outs().clear_error();
  if (Status)
    return static_cast<int>(*Status);
  printError(Status.takeError());
  return static_cast<int>(OnError);
}
