// The text of each file of a report. docs/reports.md describes them.

#ifndef PTRFUZZ_TRIAGE_REPORT_FORMATS_H
#define PTRFUZZ_TRIAGE_REPORT_FORMATS_H

#include "triage/report/Entry.h"

namespace ptrfuzz::report {

// Markdown.cpp
std::string draft(const Entry &E);
std::string index(llvm::ArrayRef<Entry> Entries);

// Reproducers.cpp. The test needs Entry::Stock, and the script that or a
// confirmation.
std::string litTest(const Entry &E);
std::string script(const Entry &E);

// Page.cpp
std::string page(llvm::ArrayRef<Entry> Entries, const Stats &Totals);

// Exchange.cpp
std::string jsonReport(llvm::ArrayRef<Entry> Entries, const Stats &Totals);
std::string junitReport(llvm::ArrayRef<Entry> Entries, const Stats &Totals);
std::string sarifReport(llvm::ArrayRef<Entry> Entries);

} // namespace ptrfuzz::report

#endif
