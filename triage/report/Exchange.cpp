// The formats that other programs read: JSON, JUnit and SARIF 2.1.0.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace ptrfuzz::report {

static constexpr unsigned JSONVersion = 1;

static std::string textOf(json::Object O) {
  return formatv("{0:2}\n", json::Value(std::move(O)));
}

std::string jsonReport(ArrayRef<Entry> Entries, const Stats &Totals) {
  json::Array Bugs;
  for (const Entry &E : Entries) {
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
  return textOf(json::Object{{"version", JSONVersion},
                             {"comment", Stamp},
                             {"stats", toJSON(Totals)},
                             {"bugs", std::move(Bugs)}});
}

/// A case for each bug, and one that passes for each subject without any.
std::string junitReport(ArrayRef<Entry> Entries, const Stats &Totals) {
  std::string Cases;
  size_t Known = 0;
  std::set<std::string> Faulty;
  for (const Entry &E : Entries) {
    Faulty.insert(E.Source.Subjects.begin(), E.Source.Subjects.end());
    Known += E.Source.Known.has_value();
    Cases += formatv(
        "    <testcase classname=\"{0}\" name=\"{1}\">\n      {2}\n"
        "    </testcase>\n",
        markup(oneLine(E.Source.Example.Kind.Subject)), E.Id,
        E.Source.Known
            ? formatv("<skipped message=\"known: {0}\"/>",
                      markup(E.Source.Known->Reason))
                  .str()
            : formatv("<failure type=\"{0}\" message=\"{1}\">{2}</failure>",
                      nameOf(severityOf(E.Source)), markup(E.title()),
                      markup(E.evidence() + "\n" + E.Program))
                  .str());
  }
  for (const Signature &Kind : make_first_range(Totals.Findings))
    Faulty.insert(Kind.Subject);
  size_t Count = Entries.size();
  for (const auto &[Subject, Counts] : Totals.Verdicts) {
    if (Faulty.contains(Subject))
      continue;
    ++Count;
    Cases += formatv("    <testcase classname=\"{0}\" name=\"no finding\">\n"
                     "      <system-out>{1}</system-out>\n    </testcase>\n",
                     markup(oneLine(Subject)), markup(describe(Counts)));
  }
  return formatv(R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- {0}. -->
<testsuites>
  <testsuite name="ptrfuzz" tests="{1}" failures="{2}" errors="0" skipped="{3}" time="{4:f3}">
{5}  </testsuite>
</testsuites>
)",
                 Stamp, Count, Entries.size() - Known, Known, Totals.Seconds,
                 Cases);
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
      {"artifactLocation", json::Object{{"uri", E.Id + "/program.ll"}}},
      {"region", json::Object{{"startLine", Line}}}};
  json::Array Suppressions;
  if (E.Source.Known)
    Suppressions.push_back(
        json::Object{{"kind", "external"},
                     {"status", "accepted"},
                     {"justification", printable(E.Source.Known->Reason)}});
  return json::Object{
      {"ruleId", nameOf(Level)},
      {"level", Level == Severity::FalseClaim ? "warning" : "error"},
      {"message", message(E.title() + "\n" + E.evidence())},
      {"locations",
       json::Array{json::Object{{"physicalLocation", std::move(Place)}}}},
      {"partialFingerprints", json::Object{{"ptrfuzzSignature/v1", E.Id}}},
      {"suppressions", std::move(Suppressions)}};
}

std::string sarifReport(ArrayRef<Entry> Entries) {
  json::Array Results;
  std::set<Severity> Levels;
  for (const Entry &E : Entries) {
    Results.push_back(resultFor(E));
    Levels.insert(severityOf(E.Source));
  }
  json::Array Rules;
  for (Severity S : Levels)
    Rules.push_back(json::Object{{"id", nameOf(S)},
                                 {"shortDescription", message(headingOf(S))},
                                 {"fullDescription", message(meaningOf(S))}});
  json::Object Driver{{"name", "ptrfuzz"}, {"rules", std::move(Rules)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Driver)}}},
                   {"results", std::move(Results)}};
  return textOf(json::Object{
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                  "schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"properties", json::Object{{"comment", Stamp}}},
      {"runs", json::Array{std::move(Run)}}});
}

} // namespace ptrfuzz::report
