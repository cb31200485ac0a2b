// The draft for LLVM's tracker, and the index of all bugs.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz::report {

static std::string linksTo(ArrayRef<std::string> Links) {
  auto Cite = [](StringRef Link) {
    return isLink(Link)
               ? "[" + markdown(linkLabel(Link)) + "](" + Link.str() + ")"
               : markdown(Link);
  };
  return join(map_to_vector(Links, Cite), ", ");
}

static std::string upstreamOf(const Entry &E) {
  return E.upstream().empty() ? "no report found" : linksTo(E.upstream());
}

static std::string codeSpans(ArrayRef<std::string> Words) {
  return join(map_to_vector(Words, codeSpan), ", ");
}

/// Keeps what \p Text has in backquotes as code, if they pair up.
static std::string prose(StringRef Text) {
  if (Text.count('`') % 2 || Text.contains("``"))
    return markdown(Text);
  SmallVector<StringRef> Parts;
  Text.split(Parts, '`');
  std::string Result;
  for (auto [Index, Part] : enumerate(Parts))
    Result += Index % 2 ? codeSpan(Part) : markdown(Part);
  return Result;
}

static void writeReleases(raw_ostream &OS, const Entry &E) {
  OS << "- **Releases:** " << markdown(E.releases()) << ".";
  if (!E.Source.Place || E.Source.Place->affected().empty()) {
    OS << (E.Source.Place ? " No other was seen to have it.\n"
                          : " No other was tried.\n");
    return;
  }
  std::vector<unsigned> Affected = E.Source.Place->affected();
  OS << " The oldest that was tried and has it is LLVM " << Affected.front()
     << ".";
  std::vector<std::string> Others;
  for (const auto &[Release, Result] : E.Source.Place->Releases)
    if (!is_contained(map_range(Affected, [](unsigned N) { return utostr(N); }),
                      Release))
      Others.push_back(markdown(Release) + " (" + markdown(Result) + ")");
  if (!Others.empty())
    OS << " Not seen in " << join(Others, ", ") << ".";
  OS << "\n";
}

static void writeFacts(raw_ostream &OS, const Entry &E) {
  OS << "- **At fault:** " << codeSpan(E.Culprit) << ".";
  if (!E.Source.Subjects.empty())
    OS << " Found by testing " << codeSpans(E.Source.Subjects) << ".";
  OS << "\n";
  if (!E.IsPointsTo)
    writeReleases(OS, E);
  OS << "- **Shows as:** " << markdown(E.howItShows())
     << (E.IsPointsTo ? "" : ". With plain `-O2`: " + E.atO2().str()) << ".\n";
  if (E.Stock && !E.Stock->OffByDefault.empty())
    OS << "- **Off by default:** " << codeSpans(E.Stock->OffByDefault) << ".\n";
  OS << "- **Upstream:** " << upstreamOf(E) << ".\n";
  if (E.Source.Known)
    OS << "- **Known:** " << prose(E.excuse()) << "\n";
  if (const Resemblance *Like = E.resembles())
    OS << formatv(
        "- **Resembles:** {0}, at a distance of {1:f2}. It is not "
        "shown to be that bug.{2}\n",
        markdown(StringRef(Like->Title).rtrim('.')), Like->Distance,
        Like->Upstream.empty() ? "" : " See " + linksTo(Like->Upstream) + ".");
}

static void writeSteps(raw_ostream &OS, const Entry &E) {
  OS << "\n## To reproduce\n\n`program.ll`:\n\n"
     << codeBlock("llvm", E.Program) << "\n";
  if (!E.Stock) {
    OS << "No stock command is known to show it. This does:\n\n"
       << codeBlock("sh", "ptrfuzz " + shellCommand(E.record().checkArguments(
                                           "program.ll")));
    return;
  }
  const Reproduction &R = *E.Stock;
  OS << "With LLVM " << R.Release << ":\n\n" << codeBlock("sh", R.command());
  constexpr size_t LongOutput = 40;
  if (R.What == Reproduction::Kind::Prints) {
    OS << "\nIt prints, among other lines:\n\n"
       << codeBlock("text", join(R.Wrong, "\n"));
  } else if (R.What == Reproduction::Kind::Rewrites) {
    std::string Block = codeBlock(R.Tool == "opt" ? "llvm" : "text", R.Output);
    if (StringRef(R.Output).count('\n') > LongOutput)
      OS << "\n<details><summary>The output</summary>\n\n"
         << Block << "\n</details>\n";
    else
      OS << "\nThe output:\n\n" << Block;
  }
}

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
  OS << "\n<details><summary>How to build and run it</summary>\n\n";
  if (StringRef(C->Program).trim() != StringRef(E.Program).trim())
    OS << "`program.ll`:\n\n" << codeBlock("llvm", C->Program) << "\n";
  OS << "`driver.c`:\n\n"
     << codeBlock("c", C->Driver) << "\nWith `OPT=opt`:\n\n"
     << codeBlock("sh", join(C->Commands, "\n")) << "\n</details>\n";
}

/// In C if that shows it, since SVF's users and its tests start from there.
static void writeSvfSteps(raw_ostream &OS, const Entry &E) {
  const Confirmation *C = E.confirmation();
  const bool InC = C && !C->Source.empty();
  std::vector<std::string> Commands;
  if (InC)
    Commands = C->SourceCommands;
  Commands.push_back("wpa " + shellCommand(E.Stock->Arguments) +
                     (InC ? " program.bc" : " program.ll"));
  OS << "\n## To reproduce\n\n"
     << (InC ? "`program.c`:\n\n" + codeBlock("c", C->Source)
             : "`program.ll`:\n\n" + codeBlock("llvm", E.Stock->Program))
     << "\n"
     << codeBlock("sh", join(Commands, "\n"));
  if (E.violation())
    OS << "\n`wpa` prints `FAILURE` for the call of `MAYALIAS`, although its "
          "arguments do alias.\n";
  if (InC)
    OS << "\nThe reduced IR, which the next section speaks of:\n\n"
       << codeBlock("llvm", E.Program);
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
  OS << "\n`driver.c`:\n\n"
     << codeBlock("c", C->Driver) << "\n"
     << codeBlock("sh", Commands);
}

std::string draft(const Entry &E) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# " << markdown(E.title()) << "\n\n"
     << "A fuzzer, ptrfuzz, found and reduced this.\n\n";
  writeFacts(OS, E);
  (E.IsPointsTo && E.Stock ? writeSvfSteps : writeSteps)(OS, E);
  OS << "\n## What goes wrong\n\n" << codeBlock("text", E.evidence());
  if (E.violation()) {
    OS << "\n## Why the program has no UB\n\n" << E.WhyDefined << "\n";
    (E.IsPointsTo ? writeMeeting : writeNative)(OS, E);
  }
  OS << "\n<!-- " << Stamp << ". -->\n";
  return Text;
}

std::string index(const Run &Whole) {
  const ArrayRef<Entry> Entries = Whole.Entries;
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# Bugs that ptrfuzz found\n\n";
  for (const std::string &Problem : Whole.problems())
    OS << "**No evidence:** " << markdown(oneLine(Problem)) << "\n\n";
  if (Entries.empty())
    OS << "There are none.\n";
  else
    OS << "Each folder has a draft for LLVM's tracker (`report.md`), a lit "
          "test "
          "that fails while the bug is\nthere (`test.ll`), a script that shows "
          "it without ptrfuzz (`reproduce.sh`), and `program.ll`.\n\"No report "
          "found\" means that the lists of known bugs name none.\n\n"
          "| Bug | Cause | Releases | Shows as | With plain `-O2` | Upstream "
          "|\n|---|---|---|---|---|---|\n";
  for (const Entry &E : Entries)
    OS << "| [" << markdown(E.title()) << "](" << E.Id << "/report.md) | "
       << markdown(E.record().Kind.Cause) << " | " << markdown(E.releases())
       << " | " << markdown(E.howItShows()) << " | " << E.atO2() << " | "
       << upstreamOf(E) << " |\n";
  OS << "\n<!-- " << Stamp << ". -->\n";
  return Text;
}

} // namespace ptrfuzz::report
