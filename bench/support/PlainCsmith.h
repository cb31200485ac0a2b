// The usual way to fuzz a compiler: Csmith's programs as they come, built with
// `clang -O0` and `-O2`, and run.

#ifndef PTRFUZZ_BENCH_SUPPORT_PLAINCSMITH_H
#define PTRFUZZ_BENCH_SUPPORT_PLAINCSMITH_H

#include "llvm/Support/Error.h"

#include <map>

namespace ptrfuzz {

/// Returns the programs that it has compared. Each on which the builds differ
/// or clang fails is added to \p Found, with its time.
llvm::Expected<uint64_t> runPlainCsmith(uint64_t Seed, unsigned Seconds,
                                        std::map<std::string, double> &Found);

} // namespace ptrfuzz

#endif
