// Says what is special about a reduced program.

#ifndef PTRFUZZ_TRIAGE_NEEDS_H
#define PTRFUZZ_TRIAGE_NEEDS_H

#include "triage/reduce/Specimen.h"

namespace ptrfuzz {

/// Sorted words, such as "ptrmask" or "early-exit". docs/triage.md lists them.
std::vector<std::string> needsOf(const reduce::Specimen &S);

/// The words of every rank. \p S need not be reduced.
std::vector<std::string> constructsOf(const reduce::Specimen &S);

} // namespace ptrfuzz

#endif
