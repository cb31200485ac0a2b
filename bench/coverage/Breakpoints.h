// Sees which blocks of this process's own code run, with no instrumentation.
//
// The first byte of each becomes a breakpoint, which takes itself out when it
// is hit. So a block costs one signal, and nothing after that.

#ifndef PTRFUZZ_BENCH_COVERAGE_BREAKPOINTS_H
#define PTRFUZZ_BENCH_COVERAGE_BREAKPOINTS_H

#include "llvm/Support/Error.h"

#include <vector>

namespace ptrfuzz {

/// Sets one at each of \p Starts, which it numbers in that order. A process
/// can do this once.
llvm::Error setBreakpoints(llvm::ArrayRef<uint8_t *> Starts);

/// Those that have been hit since the last call.
std::vector<uint64_t> takeHits();

} // namespace ptrfuzz

#endif
