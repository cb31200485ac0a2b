// The draft for LLVM's tracker. It is short enough to be read, and what does
// not fit is in the files beside it.

#include "triage/report/Causes.h"
#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz::report {

static constexpr size_t MaxDraftLines = 80;
static constexpr size_t MaxEvidenceLines = 16;
static constexpr size_t MinAnswerLines = 8;

static size_t linesOf(StringRef Text) { return Text.count('\n'); }

/// The first lines of \p Text, and a sign if there are more.
static std::string excerpt(StringRef Text, size_t MaxLines) {
  SmallVector<StringRef> Lines(split(Text.trim('\n'), '\n'));
  if (Lines.size() > MaxLines) {
    Lines.resize(MaxLines);
    Lines.back() = "...";
  }
  return join(Lines, "\n");
}

static std::string withoutFiller(StringRef Program) {
  SmallVector<StringRef> Lines(split(Program, '\n'));
  erase_if(Lines, [](StringRef Line) {
    return Line.empty() || Line.starts_with("; Function Attrs:");
  });
  return join(Lines, "\n");
}

std::string upstreamOf(const Entry &E) {
  return E.upstream().empty() ? "no report found" : linksTo(E.upstream());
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
  OS << "- **At fault:** "
     << codeSpan(E.function().empty() ? E.Culprit : E.function());
  if (!E.function().empty() && !E.Source.Nearest->File.empty())
    OS << " in " << codeSpan(E.Source.Nearest->File);
  OS << ".";
  if (!E.Source.Subjects.empty())
    OS << " Found by testing " << codeSpans(E.Source.Subjects) << ".";
  OS << "\n";
  if (!E.IsPointsTo)
    writeReleases(OS, E);
  OS << "- **Shows as:** " << markdown(E.howItShows())
     << (E.IsPointsTo ? "" : ". With plain `-O2`: " + E.atO2().str()) << ".\n";
  if (!E.IsPointsTo && !E.programInC().empty())
    OS << "- **From C:** `clang -O2` miscompiles [program.c](program.c).\n";
  if (E.Stock && !E.Stock->OffByDefault.empty())
    OS << "- **Off by default:** " << codeSpans(E.Stock->OffByDefault) << ".\n";
  OS << "- **Upstream:** " << upstreamOf(E) << ".\n";
  if (E.Source.Known)
    OS << (E.Source.isIdentified() && E.Source.Example.OldIn.empty()
               ? "- **Cause:** "
               : "- **Known:** ")
       << prose(E.excuse()) << "\n";
  if (const Resemblance *Like = E.resembles())
    OS << formatv(
        "- **Resembles:** {0}, at a distance of {1:f2}. It is not "
        "shown to be that bug.{2}{3}\n",
        markdown(StringRef(Like->Title).rtrim('.')), Like->Distance,
        Like->Upstream.empty() ? "" : " See " + linksTo(Like->Upstream) + ".",
        Like->Disputed.empty()
            ? ""
            : " That one is disputed. " + prose(Like->Disputed));
}

static std::string opening(const Entry &E) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# " << markdown(E.title()) << "\n\n";
  if (!E.dispute().empty())
    OS << "**Disputed.** " << prose(E.dispute()) << "\n\n";
  OS << "A fuzzer, ptrfuzz, found and reduced this.\n\n";
  writeFacts(OS, E);
  return Text + "\n## To reproduce\n\n";
}

/// In C if that shows it, since SVF's users and its tests start from there.
static std::string program(const Entry &E, size_t Room) {
  const bool InC = E.IsPointsTo && !E.programInC().empty();
  std::string Whole =
      InC ? "`program.c`:\n\n" + codeBlock("c", withoutFiller(E.programInC()))
          : "`program.ll`:\n\n" +
                codeBlock("llvm", withoutFiller(E.Stock ? E.Stock->Program
                                                        : E.Program));
  if (linesOf(Whole) <= Room)
    return Whole;
  return formatv("The program is too long for this page. It is [{0}]({0}).\n",
                 InC                       ? "program.c"
                 : E.IsPointsTo && E.Stock ? "trace.md"
                                           : "program.ll");
}

static std::string commands(const Entry &E) {
  if (!E.Stock)
    return "\nNo stock command is known to show it. This does:\n\n" +
           codeBlock("sh", "ptrfuzz " + shellCommand(E.record().checkArguments(
                                            "program.ll")));
  if (!E.IsPointsTo)
    return "\nWith LLVM " + utostr(E.Stock->Release) + ":\n\n" +
           codeBlock("sh", E.Stock->command());
  const bool InC = !E.programInC().empty();
  std::vector<std::string> Commands;
  if (InC)
    Commands = E.confirmation()->SourceCommands;
  Commands.push_back("wpa " + shellCommand(E.Stock->Arguments) +
                     (InC ? " program.bc" : " program.ll"));
  return "\n" + codeBlock("sh", join(Commands, "\n")) +
         (E.violation() ? "\n`wpa` prints `FAILURE` for the call of "
                          "`MAYALIAS`, although its arguments do alias.\n"
                        : "");
}

static std::string wrongOutput(const Entry &E, size_t Room) {
  constexpr size_t Frame = 5;
  if (!E.Stock || E.Stock->Tool != "opt" || E.Stock->Wrong.empty() ||
      Room < Frame + 2)
    return "";
  return (E.Stock->What == Reproduction::Kind::Prints
              ? "\nIt prints, among other lines:\n\n"
              : "\nThe output has these lines, in and around what has "
                "changed:\n\n") +
         codeBlock("text", excerpt(join(E.Stock->Wrong, "\n"), Room - Frame));
}

static std::string closing(const Entry &E) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "\n## What goes wrong\n\n";
  if (const Rule Broken = explain(E.cause()).Broken; !Broken.Sentence.empty()) {
    OS << "**Expected:** " << Broken.Sentence;
    if (!Broken.Page.empty())
      OS << " See [LLVM's documentation](https://llvm.org/docs/" << Broken.Page
         << ").";
    OS << "\n\n";
  }
  OS << "**Found:**\n\n"
     << codeBlock("text", excerpt(E.evidence(), MaxEvidenceLines)) << "\n";
  if (E.violation())
    OS << "The original has no undefined behaviour on this input. "
       << prose(E.nativeResult()) << " ";
  OS << "[trace.md](trace.md) has the details.\n\n<!-- " << Stamp << ". -->\n";
  return Text;
}

std::string draft(const Entry &E) {
  const std::string Opening = opening(E);
  const std::string Commands = commands(E);
  const std::string Closing = closing(E);
  const size_t Room =
      MaxDraftLines -
      std::min(MaxDraftLines - 1, linesOf(Opening + Commands + Closing));
  // Of an analysis, the wrong answer matters more than the program.
  const size_t Reserved =
      E.Stock && E.Stock->What == Reproduction::Kind::Prints
          ? linesOf(wrongOutput(E, std::min(Room - 1, MinAnswerLines)))
          : 0;
  const std::string Program = program(E, Room - Reserved);
  return Opening + Program + Commands +
         wrongOutput(E, Room - linesOf(Program)) + Closing;
}

} // namespace ptrfuzz::report
