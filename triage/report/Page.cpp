// Gathers what page.html shows.

#include "triage/report/Formats.h"
#include "triage/report/Picture.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz::report {

static constexpr StringLiteral Template =
#include "triage/report/page.html.inc"
    ;

/// Mustache leaves out a section for `false`, but not for an empty string.
static json::Value ifAny(StringRef Text) {
  return Text.empty() ? json::Value(false) : json::Value(printable(Text));
}

static json::Array releasesOf(const Entry &E) {
  json::Array Chips;
  if (!E.Source.Place || E.Source.Place->affected().empty())
    return json::Array{json::Object{{"release", E.releases()},
                                    {"state", "has"},
                                    {"verdict", "found here"}}};
  for (const auto &[Release, Result] : E.Source.Place->Releases)
    Chips.push_back(json::Object{
        {"release", oneLine(Release)},
        {"state", Result == "unsound" || Result == "crash"         ? "has"
                  : Result == "unknown" || Result == "unsupported" ? "unsure"
                                                                   : "lacks"},
        {"verdict", oneLine(Result)}});
  return Chips;
}

static json::Array evidenceOf(const Entry &E) {
  json::Array Rows;
  auto Add = [&](StringRef Label, ArrayRef<std::string> Lines) {
    Rows.push_back(
        json::Object{{"label", Label}, {"text", printable(join(Lines, "\n"))}});
  };
  if (const Finding *F = E.violation()) {
    Add("Claim", F->Claim);
    Add("Input", F->Input);
    Add("But", F->Evidence);
  } else {
    Add("Failure", E.evidence());
  }
  if (E.Stock)
    Add("Command", E.withoutPaths(E.Stock->command()));
  return Rows;
}

static json::Value bugOf(const Entry &E) {
  json::Array Links;
  for (const std::string &Link : E.upstream())
    Links.push_back(json::Object{{"label", linkLabel(Link)},
                                 {"url", ifAny(isLink(Link) ? Link : "")}});
  const Resemblance *Like = E.resembles();
  json::Array Listings;
  auto List = [&](const std::string &Label, StringRef Text) {
    if (!Text.empty())
      Listings.push_back(
          json::Object{{"label", Label}, {"text", printable(Text)}});
  };
  List("Program, " + utostr(E.Source.Example.Instructions) + " instructions",
       E.Program);
  if (E.Stock)
    List("Wrong output", E.Stock->Output.empty() ? join(E.Stock->Wrong, "\n")
                                                 : E.Stock->Output);
  if (const Confirmation *C = E.confirmation())
    List("Native runs",
         E.IsPointsTo ? C->After
                      : "Before:\n" + C->Before + "\nAfter:\n" + C->After);
  return json::Object{
      {"id", E.Id},
      {"title", E.title()},
      {"signature", oneLine(E.Source.Example.Signature.text())},
      {"known", E.Source.Known.has_value()},
      {"reason", ifAny(E.excuse())},
      {"resembles", ifAny(Like ? formatv("{0} (distance {1:f2})", Like->Title,
                                         Like->Distance)
                                     .str()
                               : "")},
      {"releases", releasesOf(E)},
      {"shows", E.howItShows()},
      {"links", std::move(Links)},
      {"subjects", ifAny(join(E.Source.Subjects, ", "))},
      {"first_seen", ifAny(E.FirstSeen ? duration(*E.FirstSeen) : "")},
      {"off", ifAny(E.Stock ? join(E.Stock->OffByDefault, ", ") : "")},
      {"native", ifAny(E.violation() ? E.nativeResult() : "")},
      {"evidence", evidenceOf(E)},
      {"picture", ifAny(E.Picture)},
      {"listings", std::move(Listings)},
      {"has_test", E.Stock.has_value()},
      {"has_script", E.hasScript()}};
}

static json::Array groupsOf(ArrayRef<Entry> Entries) {
  json::Array Groups;
  while (!Entries.empty()) {
    Severity Level = severityOf(Entries.front().Source);
    ArrayRef<Entry> Equal = Entries.take_while(
        [&](const Entry &E) { return severityOf(E.Source) == Level; });
    Entries = Entries.drop_front(Equal.size());
    Groups.push_back(
        json::Object{{"severity", nameOf(Level)},
                     {"heading", headingOf(Level)},
                     {"meaning", meaningOf(Level)},
                     {"count", utostr(Equal.size())},
                     {"bugs", json::Array(map_range(Equal, bugOf))}});
  }
  return Groups;
}

static json::Array chartsOf(ArrayRef<Entry> Entries, const Stats &Totals) {
  json::Array Charts;
  if (Totals.History.empty() || Totals.Seconds <= 0)
    return Charts;
  std::vector<double> Times;
  for (const Entry &E : Entries)
    if (E.FirstSeen)
      Times.push_back(*E.FirstSeen);
  sort(Times);
  std::vector<ChartPoint> Bugs, Findings, Programs;
  for (auto [Index, Time] : enumerate(Times))
    Bugs.push_back({Time, Index + 1});
  for (const Milestone &M : Totals.History) {
    Findings.push_back({M.Seconds, M.Findings});
    Programs.push_back({M.Seconds, M.Programs});
  }
  auto Add = [&](StringRef Title, ArrayRef<ChartPoint> Points, bool InSteps) {
    Charts.push_back(json::Object{
        {"label", Title},
        {"svg", drawChart(Title, Points, Totals.Seconds, InSteps)}});
  };
  Add("Bugs, by their first finding", Bugs, true);
  Add("Findings", Findings, false);
  Add("Programs", Programs, false);
  return Charts;
}

static json::Array verdictsOf(const Stats &Totals) {
  json::Array Rows;
  for (const auto &[Subject, Counts] : Totals.Verdicts) {
    json::Array Cells;
    for (Verdict V : AllVerdicts) {
      auto Count = Counts.find(nameOf(V).str());
      Cells.push_back(Count == Counts.end() ? "·" : grouped(Count->second));
    }
    Rows.push_back(json::Object{{"subject", oneLine(Subject)},
                                {"cells", std::move(Cells)}});
  }
  return Rows;
}

std::string page(const Run &Whole) {
  const ArrayRef<Entry> Entries = Whole.Entries;
  const Stats &Totals = Whole.Totals;
  const size_t New = Whole.newCount();
  json::Array Problems;
  for (const std::string &Problem : Whole.problems())
    Problems.push_back(json::Object{{"text", printable(Problem)}});
  json::Array Tiles;
  auto Tile = [&](std::string Figure, StringRef Label) {
    Tiles.push_back(
        json::Object{{"figure", std::move(Figure)}, {"label", Label}});
  };
  Tile(grouped(New), "new");
  Tile(grouped(Entries.size() - New), "known");
  Tile(grouped(count_if(Entries, std::mem_fn(&Entry::confirmation))),
       "shown natively");
  if (Totals.Programs) {
    Tile(grouped(Totals.findingCount()), "findings");
    Tile(grouped(Totals.Programs), "programs");
    Tile(duration(Totals.Seconds), "of fuzzing");
  }
  uint64_t Own = Totals.Disagreements + Totals.InternalErrors;
  if (Own)
    Tile(grouped(Own), "failures of ptrfuzz");
  json::Array Charts = chartsOf(Entries, Totals);
  return render(
      Template,
      json::Object{
          {"stamp", Stamp},
          {"headline", Whole.outcome() == Outcome::NoEvidence ? "No evidence"
                       : Entries.empty()                      ? "No bug found"
                       : Entries.size() == 1
                           ? "1 bug in LLVM"
                           : grouped(Entries.size()) + " bugs in LLVM"},
          {"tiles", std::move(Tiles)},
          {"problems", std::move(Problems)},
          {"has_bugs", !Entries.empty()},
          {"groups", groupsOf(Entries)},
          {"has_charts", !Charts.empty()},
          {"charts", std::move(Charts)},
          {"has_verdicts", !Totals.Verdicts.empty()},
          {"columns", json::Array(map_range(
                          AllVerdicts, [](Verdict V) { return nameOf(V); }))},
          {"verdicts", verdictsOf(Totals)}});
}

} // namespace ptrfuzz::report
