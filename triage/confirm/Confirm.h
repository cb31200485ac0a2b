// Shows a bug on a real processor, with stock tools. docs/native.md has the
// method.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_CONFIRM_H
#define PTRFUZZ_TRIAGE_CONFIRM_CONFIRM_H

#include "store/Bug.h"

namespace ptrfuzz {

/// \p ProgramText is the program that \p R is about. A bug that does not show,
/// and a tool that is missing, are results. It fails if the record or the
/// program is bad.
///
/// It runs subjects and Z3 in this process, so give it one of its own.
llvm::Expected<Confirmation> confirm(const Record &R,
                                     llvm::StringRef ProgramText);

} // namespace ptrfuzz

#endif
