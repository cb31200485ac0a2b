// The table of all bugs, with the worst first.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"

using namespace llvm;

namespace ptrfuzz::report {

static void writeTable(raw_ostream &OS, ArrayRef<Entry> Entries,
                       bool Disputed) {
  OS << "| Bug | Cause | Releases | Shows as | With plain `-O2` | Upstream "
        "|\n|---|---|---|---|---|---|\n";
  for (const Entry &E : Entries)
    if (E.dispute().empty() != Disputed)
      OS << "| [" << markdown(E.title()) << "](" << E.Id << "/report.md) | "
         << markdown(E.record().Kind.Cause) << " | " << markdown(E.releases())
         << " | " << markdown(E.howItShows()) << " | " << E.atO2() << " | "
         << upstreamOf(E) << " |\n";
}

std::string index(const Run &Whole) {
  const ArrayRef<Entry> Entries = Whole.Entries;
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# Bugs that ptrfuzz found\n\n";
  for (const std::string &Problem : Whole.problems())
    OS << "**No evidence:** " << markdown(oneLine(Problem)) << "\n\n";
  if (Entries.empty()) {
    OS << "There are none.\n";
  } else {
    OS << "Each folder has a draft for LLVM's tracker (`report.md`), its "
          "details (`trace.md`), a lit test that\nfails while the bug is there "
          "(`test.ll`), a script that shows it without ptrfuzz "
          "(`reproduce.sh`),\nand `program.ll`. \"No report found\" means that "
          "the lists of known bugs name none.\n\n";
    writeTable(OS, Entries, /*Disputed=*/false);
  }
  if (any_of(Entries, [](const Entry &E) { return !E.dispute().empty(); })) {
    OS << "\n## Disputed\n\nThe language reference is unclear on these, or "
          "upstream disputes them. Each draft says how.\n\n";
    writeTable(OS, Entries, /*Disputed=*/true);
  }
  OS << "\n<!-- " << Stamp << ". -->\n";
  return Text;
}

} // namespace ptrfuzz::report
