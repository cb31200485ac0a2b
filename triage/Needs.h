// Says what is special about a reduced program.

#ifndef PTRFUZZ_TRIAGE_NEEDS_H
#define PTRFUZZ_TRIAGE_NEEDS_H

#include "triage/reduce/Specimen.h"

namespace ptrfuzz {

/// Sorted words, such as "ptrmask" or "early-exit". docs/triage.md lists them.
std::vector<std::string> needsOf(const reduce::Specimen &S);

} // namespace ptrfuzz

#endif
