// The table of all bugs: by root cause, and with the worst first.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ptrfuzz::report {

namespace {
enum class Rank : uint8_t { FromC, Native, ByTheRules, Dies, Disputed };

/// The bugs that have one function at fault, with the worst first.
using RootCause = SmallVector<const Entry *, 1>;
} // namespace

static Rank rankOf(const Entry *E) {
  if (!E->dispute().empty())
    return Rank::Disputed;
  if (!E->violation())
    return Rank::Dies;
  if (!E->confirmation())
    return Rank::ByTheRules;
  return E->IsPointsTo || E->programInC().empty() ? Rank::Native : Rank::FromC;
}

/// A disputed bug never joins one that is not.
static std::vector<RootCause> causesOf(ArrayRef<Entry> Entries) {
  auto Ranked = to_vector(make_pointer_range(Entries));
  sort(Ranked, [](const Entry *A, const Entry *B) {
    return std::pair(rankOf(A), A) < std::pair(rankOf(B), B);
  });
  MapVector<std::pair<StringRef, unsigned>, RootCause> Groups;
  for (const Entry *E : Ranked)
    Groups[{E->function().empty() ? StringRef(E->Id) : E->function(),
            E->dispute().empty()}]
        .push_back(E);
  const auto Causes = make_second_range(Groups);
  return {Causes.begin(), Causes.end()};
}

static bool isUnreported(const RootCause &Cause) {
  return all_of(Cause, [](const Entry *E) { return E->upstream().empty(); });
}

static void writeRows(raw_ostream &OS, const RootCause &Cause) {
  for (const Entry *E : Cause)
    OS << "| "
       << (E != Cause.front()      ? "the same"
           : E->function().empty() ? "not traced"
                                   : markdown(E->function()))
       << " | [" << markdown(E->title()) << "](" << E->Id << "/report.md) | "
       << markdown(E->releases()) << " | " << markdown(E->howItShows()) << " | "
       << E->atO2() << " | " << upstreamOf(*E) << " |\n";
}

static void writeSections(raw_ostream &OS, ArrayRef<RootCause> Causes) {
  static constexpr std::array Headings = {
      "Wrong from C at -O2", "Wrong natively", "Wrong by the rules alone",
      "Crashes, hangs and invalid IR", "Disputed"};
  std::string Tables;
  raw_string_ostream Below(Tables);
  OS << "| Section | Drafts | Causes | Causes with no report found "
        "|\n|---|--:|--:|--:|\n";
  while (!Causes.empty()) {
    const Rank Level = rankOf(Causes[0][0]);
    const ArrayRef<RootCause> Section = Causes.take_while(
        [&](const RootCause &Cause) { return rankOf(Cause[0]) == Level; });
    Causes = Causes.drop_front(Section.size());
    const char *Heading = Headings[static_cast<size_t>(Level)];
    Below << "\n## " << Heading << "\n\n";
    if (Level == Rank::Disputed)
      Below << "The language reference is unclear on these, or upstream "
               "disputes them. Each draft says how.\n\n";
    Below << "| Function at fault | Bug | Releases | Shows as | With plain "
             "`-O2` | Upstream |\n|---|---|---|---|---|---|\n";
    size_t Drafts = 0;
    for (const RootCause &Cause : Section) {
      Drafts += Cause.size();
      writeRows(Below, Cause);
    }
    OS << formatv("| {0} | {1} | {2} | {3} |\n", Heading, Drafts,
                  Section.size(), count_if(Section, isUnreported));
  }
  OS << Tables;
}

std::string index(const Run &Whole) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# Bugs that ptrfuzz found\n\n";
  for (const std::string &Problem : Whole.problems())
    OS << "**No evidence:** " << markdown(oneLine(Problem)) << "\n\n";
  if (Whole.Entries.empty()) {
    OS << "There are none.\n";
  } else {
    OS << "Each folder has a draft for the tracker (`report.md`), its "
          "details (`trace.md`), a lit test that\nfails while the bug is there "
          "(`test.ll`), a script that shows it without ptrfuzz "
          "(`reproduce.sh`),\nand `program.ll`.\n\n"
          "Drafts with the same function at fault count as one cause, which "
          "stands in the section of its worst\ndraft. A draft whose function "
          "is "
          "not traced counts alone. \"No report found\" means that the lists "
          "of\nknown bugs name none.\n\n";
    writeSections(OS, causesOf(Whole.Entries));
  }
  OS << "\n<!-- " << Stamp << ". -->\n";
  return Text;
}

} // namespace ptrfuzz::report
