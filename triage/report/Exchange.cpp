// The formats that other programs read: JSON, JUnit and SARIF 2.1.0.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace ptrfuzz::report {

static constexpr unsigned JSONVersion = 1;
/// SARIF's name for the folder of the report.
static constexpr StringLiteral ReportRoot = "REPORTROOT";

static std::string textOf(json::Object O) {
  return formatv("{0:2}\n", json::Value(std::move(O)));
}

std::string jsonReport(const Run &Whole) {
  json::Array Bugs;
  for (const Entry &E : Whole.Entries) {
    json::Object O = toJSON(E.Source);
    O["title"] = E.title();
    O["severity"] = nameOf(severityOf(E.Source));
    if (E.Stock) {
      O["command"] = printable(E.Stock->command());
      O["off_by_default"] = E.Stock->OffByDefault;
    }
    if (E.FirstSeen)
      O["first_seen"] = *E.FirstSeen;
    Bugs.push_back(std::move(O));
  }
  return textOf(json::Object{
      {"version", JSONVersion},
      {"comment", Stamp},
      {"status", static_cast<int>(Whole.outcome())},
      {"problems", json::Array(map_range(Whole.problems(), printable))},
      {"stats", toJSON(Whole.Totals)},
      {"bugs", std::move(Bugs)}});
}

/// A case for each bug, an error for each reason why the run is no evidence,
/// and a case that passes for each other subject without a bug.
std::string junitReport(const Run &Whole) {
  std::string Cases;
  size_t Count = 0;
  auto Add = [&](StringRef Subject, StringRef Name, const std::string &Body) {
    ++Count;
    Cases +=
        formatv("    <testcase classname=\"{0}\" name=\"{1}\">\n      {2}\n"
                "    </testcase>\n",
                markup(oneLine(Subject)), Name, Body);
  };
  auto AddError = [&](StringRef Subject, StringRef Name, StringRef Why) {
    Add(Subject, Name,
        formatv("<error message=\"{0}\"/>", markup(oneLine(Why))));
  };

  std::set<std::string> Faulty;
  for (const Entry &E : Whole.Entries) {
    Faulty.insert(E.Source.Subjects.begin(), E.Source.Subjects.end());
    Add(E.Source.Example.Signature.Subject, E.Id,
        E.Source.Known
            ? formatv("<skipped message=\"known: {0}\"/>", markup(E.excuse()))
                  .str()
            : formatv("<failure type=\"{0}\" message=\"{1}\">{2}</failure>",
                      nameOf(severityOf(E.Source)), markup(E.title()),
                      markup(E.evidence() + "\n" + E.Program))
                  .str());
  }
  const Gaps Untested = Whole.Totals.gaps();
  for (const auto &[Subject, Reason] : Untested)
    AddError(Subject, "not tested", Reason);
  for (const auto [Index, Problem] : enumerate(Whole.Errors))
    AddError("ptrfuzz", "bad input " + utostr(Index + 1), Problem);
  for (const FindingKind &Kind : make_first_range(Whole.Totals.Findings))
    Faulty.insert(Kind.Subject);
  for (const auto &[Subject, Counts] : Whole.Totals.Verdicts)
    if (!Faulty.contains(Subject) && !Untested.contains(Subject))
      Add(Subject, "no finding",
          "<system-out>" + markup(describe(Counts)) + "</system-out>");
  return formatv(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- {0}. -->
<testsuites>
  <testsuite name="ptrfuzz" tests="{1}" failures="{2}" errors="{3}" skipped="{4}" time="{5:f3}">
{6}  </testsuite>
</testsuites>
)",
      Stamp, Count, Whole.newCount(), Untested.size() + Whole.Errors.size(),
      Whole.Entries.size() - Whole.newCount(), Whole.Totals.Seconds, Cases);
}

/// In a message, brackets make links and braces stand for arguments.
static json::Object message(StringRef Text) {
  std::string Escaped;
  for (char C : printable(Text)) {
    if (C == '[' || C == ']' || C == '\\')
      Escaped += '\\';
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  }
  return json::Object{{"text", std::move(Escaped)}};
}

static json::Object resultFor(const Entry &E) {
  Severity Level = severityOf(E.Source);
  StringRef Program = E.Program;
  // program.ll starts with the stamp and an empty line.
  size_t Line =
      3 + Program.take_front(("\n" + E.Program).find("\ndefine ")).count('\n');
  json::Object Place{
      {"artifactLocation",
       json::Object{{"uri", E.Id + "/program.ll"}, {"uriBaseId", ReportRoot}}},
      {"region", json::Object{{"startLine", Line}}}};
  json::Array Suppressions;
  if (E.Source.Known)
    Suppressions.push_back(
        json::Object{{"kind", "external"},
                     {"status", "accepted"},
                     {"justification", printable(E.excuse())}});
  return json::Object{
      {"ruleId", nameOf(Level)},
      {"level",
       E.Source.Known && Level == Severity::FalseClaim ? "warning" : "error"},
      {"message", message(E.title() + "\n" + E.evidence())},
      {"locations",
       json::Array{json::Object{{"physicalLocation", std::move(Place)}}}},
      {"partialFingerprints", json::Object{{"ptrfuzzSignature/v1", E.Id}}},
      {"suppressions", std::move(Suppressions)}};
}

std::string sarifReport(const Run &Whole) {
  json::Array Results;
  std::set<Severity> Levels;
  for (const Entry &E : Whole.Entries) {
    Results.push_back(resultFor(E));
    Levels.insert(severityOf(E.Source));
  }
  json::Array Rules;
  for (Severity S : Levels)
    Rules.push_back(json::Object{{"id", nameOf(S)},
                                 {"shortDescription", message(headingOf(S))},
                                 {"fullDescription", message(meaningOf(S))}});
  json::Object Driver{{"name", "ptrfuzz"}, {"rules", std::move(Rules)}};
  json::Array Problems;
  for (const std::string &Problem : Whole.problems())
    Problems.push_back(
        json::Object{{"level", "error"}, {"message", message(Problem)}});
  json::Object Invocation{{"executionSuccessful", Problems.empty()},
                          {"exitCode", static_cast<int>(Whole.outcome())}};
  Invocation["toolExecutionNotifications"] = std::move(Problems);
  // A base's `uri` would have to be absolute. SARIF lets a log leave it out, so
  // as to be the same on every machine, and say in words what it stands for.
  json::Object Root{
      {"description",
       message("The folder that holds this file, report.sarif.")}};
  json::Object Run{
      {"tool", json::Object{{"driver", std::move(Driver)}}},
      {"originalUriBaseIds", json::Object{{ReportRoot, std::move(Root)}}},
      {"invocations", json::Array{std::move(Invocation)}},
      {"results", std::move(Results)}};
  return textOf(json::Object{
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                  "schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"properties", json::Object{{"comment", Stamp}}},
      {"runs", json::Array{std::move(Run)}}});
}

} // namespace ptrfuzz::report
