// Writes the reports for a work folder that has been triaged.

#ifndef PTRFUZZ_TRIAGE_REPORT_REPORT_H
#define PTRFUZZ_TRIAGE_REPORT_REPORT_H

#include "store/WorkFolder.h"
#include "triage/report/Formats.h"

namespace ptrfuzz {

/// Returns what was written. \p Errors are what triage has left out. \p
/// OnBadInput hears of a bug that is skipped as damaged, or that gets no test.
///
/// In \p Folder, it replaces and removes only what an earlier report wrote. If
/// anything else is in the way, it fails before it has changed a file.
llvm::Expected<report::Run>
writeReport(const WorkFolder &Work, const std::string &Folder,
            std::vector<std::string> Errors,
            llvm::function_ref<void(llvm::Error)> OnBadInput);

} // namespace ptrfuzz

#endif
