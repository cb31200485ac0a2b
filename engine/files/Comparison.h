// Compares what several sides said about one program.
//
// The oracle's search may be luckier on one side than on another. So each
// witness is replayed on every other side, and a finding is one side's own only
// if the other gets through that run.

#ifndef PTRFUZZ_ENGINE_FILES_COMPARISON_H
#define PTRFUZZ_ENGINE_FILES_COMPARISON_H

#include "engine/Engine.h"

namespace ptrfuzz {

/// Returns an object as `ptrfuzz diff --json` prints it, less the keys that
/// name the program and the subject. The first of \p Sides is the baseline.
llvm::json::Object compare(Engine &TheEngine,
                           llvm::MutableArrayRef<Evaluation> Sides,
                           llvm::ArrayRef<std::string> Names);

} // namespace ptrfuzz

#endif
