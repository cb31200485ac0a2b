// What a review tests: the subjects that its tests name, each with those tests.

#ifndef PTRFUZZ_FUZZ_REVIEW_TOPICS_H
#define PTRFUZZ_FUZZ_REVIEW_TOPICS_H

#include "fuzz/review/Review.h"
#include "fuzz/review/RunLines.h"

namespace ptrfuzz {

/// What one campaign is about.
struct Topic {
  /// One subject, or all. It names no `opt`.
  SubjectOptions Subject;
  /// The files that seed it.
  std::vector<std::pair<std::string, TargetOverride>> Tests;
};

/// If no test names a subject, there is one topic with all subjects. What
/// cannot be used is noted in \p Result.
std::vector<Topic> topicsOf(llvm::ArrayRef<std::string> Tests,
                            ReviewResult &Result);

/// The arguments of ptrfuzz that select \p Subject, in whichever build.
std::string labelOf(SubjectOptions Subject);

} // namespace ptrfuzz

#endif
