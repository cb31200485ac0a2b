// Says what is special about a reduced program.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_NEEDS_H
#define PTRFUZZ_TRIAGE_IDENTIFY_NEEDS_H

#include "triage/reduce/TestRunner.h"

namespace ptrfuzz {

/// Sorted words, such as "ptrmask" or "early-exit". docs/triage.md lists them.
/// \p P is the subject that fails on \p S.
std::vector<std::string> needsOf(const reduce::WorkItem &S,
                                 reduce::TestRunner &P);

/// The words of every rank. \p S need not be reduced.
std::vector<std::string> constructsOf(const reduce::WorkItem &S);

} // namespace ptrfuzz

#endif
