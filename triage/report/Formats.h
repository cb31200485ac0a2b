// The text of each file of a report. docs/reports.md describes them.

#ifndef PTRFUZZ_TRIAGE_REPORT_FORMATS_H
#define PTRFUZZ_TRIAGE_REPORT_FORMATS_H

#include "triage/Outcome.h"
#include "triage/report/Entry.h"

namespace ptrfuzz::report {

/// What the files about the whole run say.
struct Run {
  std::vector<Entry> Entries;
  Stats Totals;
  /// What was left out as bad input.
  std::vector<std::string> Errors;

  size_t newCount() const {
    return llvm::count_if(Entries,
                          [](const Entry &E) { return !E.Source.Known; });
  }
  /// Why it is no evidence, a line each.
  std::vector<std::string> problems() const {
    std::vector<std::string> Lines = describe(Totals.gaps());
    llvm::append_range(Lines, Errors);
    return Lines;
  }
  Outcome outcome() const { return outcomeOf(newCount(), !problems().empty()); }
};

// Draft.cpp
std::string draft(const Entry &E);
/// Links as Markdown, or that there are none.
std::string upstreamOf(const Entry &E);

// Trace.cpp
std::string trace(const Entry &E);

// Index.cpp
std::string index(const Run &Whole);

// Reproducers.cpp. The test needs Entry::Stock, and the script that or a
// confirmation.
std::string litTest(const Entry &E);
std::string script(const Entry &E);

// Page.cpp
std::string page(const Run &Whole);

// Exchange.cpp
std::string jsonReport(const Run &Whole);
std::string junitReport(const Run &Whole);
std::string sarifReport(const Run &Whole);

} // namespace ptrfuzz::report

#endif
