// Sees which blocks of this process's own code run, with no instrumentation.
//
// The first byte of each becomes a breakpoint, which takes itself out when it
// is hit. So a block costs one signal, and nothing after that.

#ifndef PTRFUZZ_SUBJECT_COVERAGE_TRIPWIRES_H
#define PTRFUZZ_SUBJECT_COVERAGE_TRIPWIRES_H

#include "llvm/Support/Error.h"

#include <vector>

namespace ptrfuzz {

/// Arms a wire at each of \p Starts, which it numbers in that order. A process
/// can do this once.
llvm::Error layTripwires(llvm::ArrayRef<uint8_t *> Starts);

/// The wires that have been hit since the last call.
std::vector<uint32_t> takeTripped();

void rearm(uint32_t Wire);

} // namespace ptrfuzz

#endif
