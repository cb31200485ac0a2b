// Compares what several sides said about one program.
//
// The oracle's search may be luckier on one side than on another. So each
// witness is replayed on every other side, and a finding is one side's own only
// if the other gets through that run.

#ifndef PTRFUZZ_FUZZ_COMPARISON_H
#define PTRFUZZ_FUZZ_COMPARISON_H

#include "subject/Subject.h"

namespace ptrfuzz {

struct Opinion {
  std::string Side;
  Answer Said;
  /// Stands for the answer, if getting or judging that ended a worker.
  std::optional<Judgement> Failure;
};

/// Returns an object as `ptrfuzz diff --json` prints it, less the keys that
/// name the program and the subject. The first opinion is the baseline.
/// \p OnStep hears whose answer is about to be read or judged.
llvm::json::Object compare(Oracle &O, const llvm::Function &Program,
                           llvm::ArrayRef<Opinion> Opinions,
                           llvm::function_ref<void(size_t)> OnStep);

} // namespace ptrfuzz

#endif
