// The source files of LLVM in which ptrfuzz looks for bugs, and which of their
// blocks a subject runs.

#ifndef PTRFUZZ_BENCH_COVERAGE_WATCHED_H
#define PTRFUZZ_BENCH_COVERAGE_WATCHED_H

#include "bench/coverage/Blocks.h"

namespace ptrfuzz {

struct WatchedFile {
  llvm::StringRef Name;
  std::vector<CodeFunction> Functions;
};

/// Sets a breakpoint on each block of those files, in the order of the result.
llvm::Expected<std::vector<WatchedFile>> watchSubjects(bool WithLines);

} // namespace ptrfuzz

#endif
