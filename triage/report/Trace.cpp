// All that a draft leaves out, for whoever works on the bug.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz::report {

static void writeNative(raw_ostream &OS, const Entry &E) {
  OS << "\n## On a real processor\n\n" << prose(E.nativeResult()) << "\n";
  const Confirmation *C = E.confirmation();
  if (!C)
    return;
  OS << "\nBefore:\n\n"
     << codeBlock("text", C->Before) << "\nAfter "
     << codeSpan(C->OptArguments.empty()
                     ? "llc -O2"
                     : "opt " + shellCommand(C->OptArguments))
     << ":\n\n"
     << codeBlock("text", C->After);
  std::vector<std::string> Flags;
  copy_if(C->OptArguments, std::back_inserter(Flags), [](StringRef Word) {
    return !Word.starts_with("-passes=") && !Word.starts_with("-aa-pipeline=");
  });
  if (!Flags.empty())
    OS << "\nThese flags are not the default: " << codeSpans(Flags) << ".\n";
  OS << "\n## How to build and run it\n\n";
  if (StringRef(C->Program).trim() != StringRef(E.Program).trim())
    OS << "`program.ll`:\n\n" << codeBlock("llvm", C->Program) << "\n";
  OS << "With [driver.c](driver.c) and `OPT=opt`:\n\n"
     << codeBlock("sh", join(C->Commands, "\n"));
  if (!E.programInC().empty())
    OS << "\n## From C\n\nThe same driver shows it with "
          "[program.c](program.c). "
          "The interpreter ran clang's IR for that\nprogram on this input, and "
          "met no undefined behaviour.\n\n"
       << codeBlock("sh", join(C->SourceCommands, "\n") +
                              "\ndiff before.txt after.txt");
}

static void writeMeeting(raw_ostream &OS, const Entry &E) {
  OS << "\n## On a real processor\n\n" << prose(E.nativeResult()) << "\n";
  const Confirmation *C = E.confirmation();
  if (!C)
    return;
  std::string Commands = join(C->Commands, "\n");
  if (!E.Stock)
    OS << "\n`program.ll`, with a call that watches the two:\n\n"
       << codeBlock("llvm", C->Program);
  else if (!C->Source.empty() && StringRef(Commands).contains("program.ll"))
    Commands.replace(Commands.find("program.ll"), strlen("program.ll"),
                     "program.c");
  OS << "\nWith [driver.c](driver.c):\n\n" << codeBlock("sh", Commands);
}

std::string trace(const Entry &E) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# " << markdown(E.title())
     << "\n\nThese are the details of [the draft](report.md).\n";
  if (E.Stock && E.IsPointsTo)
    OS << "\n## The IR that `wpa` is given\n\n"
       << codeBlock("llvm", E.Stock->Program);
  else if (E.Stock && E.Stock->What == Reproduction::Kind::Rewrites)
    OS << "\n## The whole output\n\n"
       << codeBlock(E.Stock->Tool == "opt" ? "llvm" : "text", E.Stock->Output);
  OS << "\n## What goes wrong\n\nThe names are those of "
        "[program.ll](program.ll).\n\n"
     << codeBlock("text", E.evidence());
  if (E.violation()) {
    OS << "\n## Why the program has no UB\n\n" << E.WhyDefined << "\n";
    (E.IsPointsTo ? writeMeeting : writeNative)(OS, E);
  }
  OS << "\n<!-- " << Stamp << ". -->\n";
  return Text;
}

} // namespace ptrfuzz::report
