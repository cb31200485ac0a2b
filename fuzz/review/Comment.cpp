// The one comment that a review prints. All that comes from a test or a program
// stands in a code span or a code block, where it is no markup and no mention.

#include "fuzz/review/Review.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ptrfuzz::report;

namespace ptrfuzz {

// These keep a comment under GitHub's limit of 65,536 characters.
static constexpr size_t LongestBlock = 2000;
static constexpr size_t LongestItem = 240;
static constexpr size_t MostItems = 10;
static constexpr size_t MostShown = 4;

static std::string block(StringRef Language, StringRef Text,
                         size_t Most = LongestBlock) {
  if (Text.size() <= Most)
    return codeBlock(Language, Text);
  return codeBlock(Language, Text.take_front(Most).rsplit('\n').first) +
         "\nThat is only the start. `ptrfuzz report` writes all of it.\n";
}

static std::string item(StringRef Text) {
  return codeSpan(oneLine(Text).substr(0, LongestItem));
}

static void writeList(raw_ostream &OS, ArrayRef<std::string> Items) {
  for (const std::string &Each : Items.take_front(MostItems))
    OS << "- " << item(Each) << '\n';
  if (Items.size() > MostItems)
    OS << "- and " << Items.size() - MostItems << " more\n";
}

static std::string plural(uint64_t Count, StringRef Noun) {
  return grouped(Count) + " " + Noun.str() + (Count == 1 ? "" : "s");
}

static void writeVerdict(raw_ostream &OS, const ReviewResult &Result) {
  const std::string Apart = plural(Result.toldApart(), "program");
  if (const size_t Count = Result.Regressions.size())
    OS << "## ptrfuzz: FAILED, " << plural(Count, "regression")
       << "\n\nThe new build goes wrong where the old one does not. "
       << (Count > 1 ? "Several of these may have one cause. " : "") << Apart
       << " told the builds apart.\n";
  else if (!Result.toldApart() && Result.Problems.empty())
    OS << "## ptrfuzz: NO EVIDENCE, the patch was not reached\n\nThe two "
          "builds never differed: no program told them apart. Check that they "
          "are different builds, and give a test on which the patch acts.\n";
  else if (!Result.Problems.empty())
    OS << "## ptrfuzz: NO EVIDENCE\n\nNo regression was found, but the test is "
          "not whole. "
       << (Result.toldApart()
               ? Apart + " told the builds apart.\n"
               : "The two builds never differed, so the patch was not "
                 "reached.\n");
  else
    OS << "## ptrfuzz: PASSED\n\nNo regression was found. " << Apart
       << " told the builds apart.\n";
}

static void writeFailure(raw_ostream &OS, const Entry &E, StringRef Opt) {
  OS << block("text", E.evidence()) << "\n`program.ll`, with "
     << plural(E.Source.Example.Instructions, "instruction") << ":\n\n"
     << block("llvm", E.Program, 2 * LongestBlock) << "\nTo reproduce it:\n\n";
  std::string Commands;
  if (E.Stock)
    Commands = shellCommand(Opt.str()) + " " +
               shellCommand(E.Stock->Arguments) + " program.ll\n";
  OS << block("sh", Commands + "ptrfuzz " +
                        shellCommand(E.record().checkArguments("program.ll")));
  if (!E.Stock || E.Stock->Wrong.empty())
    return;
  OS << "\n<details><summary>What that <code>opt</code> prints</summary>\n\n"
     << (E.Stock->Output.empty() ? block("text", join(E.Stock->Wrong, "\n"))
                                 : block("llvm", E.Stock->Output))
     << "\n</details>\n";
}

static std::vector<std::string> namesOf(const Failures &All, size_t Skipped) {
  std::vector<std::string> Names;
  for (const Entry &E :
       drop_begin(All.Reduced, std::min(Skipped, All.Reduced.size())))
    Names.push_back(E.title());
  append_range(Names, All.Others);
  return Names;
}

static void writeRegressions(raw_ostream &OS, const Failures &All,
                             const CampaignOptions &Given) {
  for (const Entry &E : ArrayRef(All.Reduced).take_front(MostShown)) {
    OS << "\n### Regression: " << item(E.title()) << "\n\n";
    writeFailure(OS, E, Given.Chosen.Subjects.Opt);
  }
  if (const auto Rest = namesOf(All, MostShown); !Rest.empty()) {
    OS << "\n### Regressions that are not shown here\n\n";
    writeList(OS, Rest);
  }
  if (All.size())
    OS << '\n'
       << item("ptrfuzz report --work " + shellCommand(Given.Work))
       << " reduces every finding, and runs it natively.\n";
}

static void writeFixes(raw_ostream &OS, const Failures &All,
                       const CampaignOptions &Given) {
  OS << "\n### What the patch fixed\n\n";
  if (!All.size()) {
    OS << "No failure was found that only the old build has.\n";
    return;
  }
  OS << "Only the old build has these failures:\n\n";
  writeList(OS, namesOf(All, 0));
  if (All.Reduced.empty())
    return;
  OS << "\n<details><summary>The first of them</summary>\n\n";
  writeFailure(OS, All.Reduced.front(), Given.Known.Baseline);
  OS << "\n</details>\n";
}

static void writeTested(raw_ostream &OS, const ReviewResult &Result,
                        const CampaignOptions &Given) {
  using Row = std::pair<std::string, ReviewResult::Tested>;
  std::vector<Row> Rows(Result.Subjects.begin(), Result.Subjects.end());
  std::ranges::sort(Rows, std::greater(), [](const Row &R) {
    return std::tuple(R.second.Confirmed, R.second.Differing,
                      R.second.Compared);
  });
  OS << formatv("\n### What was tested\n\nThe review took {0}, with {1} and "
                "the seed {2}.\n\n",
                duration(Result.Seconds), plural(Given.Jobs, "job"),
                Given.Seed);
  for (const auto &[Label, Seen] : ArrayRef(Rows).take_front(MostItems))
    OS << formatv("- {0}: the builds differ on {1} of {2}, and the oracle "
                  "judged {3} answers.{4}\n",
                  item(Label), grouped(Seen.Differing),
                  plural(Seen.Compared, "program"), grouped(Seen.Judged),
                  Seen.Differing && !Seen.Confirmed
                      ? " That does not count, since one build does not always "
                        "give the same answer."
                      : "");
  if (Rows.size() <= MostItems)
    return;
  ReviewResult::Tested Rest;
  for (const auto &[Label, Seen] : drop_begin(Rows, MostItems)) {
    Rest.Compared += Seen.Compared;
    Rest.Differing += Seen.Differing;
  }
  OS << formatv("- {0}: the builds differ on {1} of {2}.\n",
                plural(Rows.size() - MostItems, "more subject"),
                grouped(Rest.Differing), plural(Rest.Compared, "program"));
}

std::string comment(const ReviewResult &Result, const ReviewOptions &Options) {
  std::string Text;
  raw_string_ostream OS(Text);
  writeVerdict(OS, Result);
  if (!Result.Problems.empty()) {
    OS << "\nThis is missing from the test:\n\n";
    writeList(OS, Result.Problems);
  }
  writeRegressions(OS, Result.Regressions, Options.Campaign);
  if (Result.toldApart())
    writeFixes(OS, Result.Fixes, Options.Campaign);
  writeTested(OS, Result, Options.Campaign);
  if (!Result.LeftOut.empty()) {
    OS << "\nLeft out of the tests:\n\n";
    writeList(OS, Result.LeftOut);
  }
  return Text;
}

} // namespace ptrfuzz
