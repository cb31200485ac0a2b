// The source files of LLVM in which ptrfuzz looks for bugs, and which of their
// blocks a subject runs.

#ifndef PTRFUZZ_SUBJECT_COVERAGE_WATCHED_H
#define PTRFUZZ_SUBJECT_COVERAGE_WATCHED_H

#include "subject/coverage/Blocks.h"

namespace ptrfuzz {

struct WatchedFile {
  llvm::StringRef Name;
  std::vector<CodeFunction> Functions;
};

/// Lays a tripwire on each block of those files, in the order of the result.
llvm::Expected<std::vector<WatchedFile>> watchSubjects(bool WithLines);

/// Tells a fuzzer of the blocks that few programs run.
class RareBlocks {
public:
  static llvm::Expected<RareBlocks> create();

  /// Those that have run since the last call. A block that has run often is
  /// watched no more, which keeps the signals few.
  std::vector<uint32_t> take();

private:
  std::vector<uint32_t> Hits;
};

} // namespace ptrfuzz

#endif
