// Writes ptrfuzz(1) from the tables that --help reads.

#include "cli/Command.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Head =
    R"(.TH PTRFUZZ 1 "" "ptrfuzz )" PTRFUZZ_VERSION R"("
.SH NAME
ptrfuzz \- find wrong answers in LLVM's pointer analyses
.SH SYNOPSIS
.B ptrfuzz
.I COMMAND
.RI [ options ]
.br
.B ptrfuzz \-\-version
.SH DESCRIPTION
.B ptrfuzz
generates LLVM IR, records what an analysis claims or what a pass rewrites,
and then either proves it with Z3 or finds an input that breaks it.
.PP
An option takes one dash or two, and its value follows a blank or an equals sign.
Defaults are in brackets.
.SH EXAMPLES
.TP
.B ptrfuzz fuzz \-\-all \-\-time 10m && ptrfuzz report
Search the linked LLVM, and write a report for each bug.
.TP
.B ptrfuzz fuzz \-\-opt NEW \-\-baseline OLD \-\-seeds test.ll
Show only what a patch brings.
.SH COMMANDS
)";

static constexpr StringLiteral Tail = R"(.SH EXIT STATUS
1 for a finding, else 2 for bad usage or input, else 0.
.B bisect
and
.B interesting
answer as the tools that call them expect.
.SH FILES
.TP
.I ptrfuzz\-work/
The default work folder: corpus, findings, bugs and the report.
.TP
.I share/doc/ptrfuzz/
The manual, below the prefix of the installation.
.SH SEE ALSO
.BR opt (1),
.BR llvm\-reduce (1)
)";

/// \p Text as a line that troff takes for words.
static std::string plain(StringRef Text) {
  std::string Line = "\\&";
  for (const char C : Text)
    if (C == '\\')
      Line += "\\e";
    else if (C == '-')
      Line += "\\-";
    else
      Line += C;
  return Line + '\n';
}

static void printSection(const Subcommand &S) {
  outs() << ".SS " << S.Name << "\n.nf\n";
  const std::string Usage = ("ptrfuzz " + S.Name + " " + S.Usage).str();
  for (const StringRef Line : split(Usage, '\n'))
    outs() << plain(Line.trim());
  outs() << ".fi\n.PP\n" << plain(S.Summary.str() + ".");
  const std::unique_ptr<Command> Defaults = S.Create();
  for (const FlagGroup &Group : Defaults->flags()) {
    outs() << ".PP\n.I\n" << plain(Group.Title.str() + ":");
    for (const Flag &F : Group.Flags) {
      const std::string Default = F.Get ? F.Get() : "";
      outs() << ".TP\n.B\n"
             << plain(StringRef(F.spelling() + " " + F.Value).trim())
             << plain(F.Help + (Default.empty() ? "" : " [" + Default + "]"));
    }
  }
}

namespace {
class ManualCommand : public Command {
  std::vector<FlagGroup> flags() override { return {}; }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] + "'");
    outs() << Head;
    for_each(subcommands(), printSection);
    outs() << Tail;
    return ExitStatus::Success;
  }
};
} // namespace

std::unique_ptr<Command> createManualCommand() {
  return std::make_unique<ManualCommand>();
}

} // namespace ptrfuzz
