// Reads from the `RUN:` lines of one of LLVM's tests what it is about. Nothing
// in them is run.

#ifndef PTRFUZZ_FUZZ_REVIEW_RUNLINES_H
#define PTRFUZZ_FUZZ_REVIEW_RUNLINES_H

#include "fuzz/corpus/Seeds.h"

namespace ptrfuzz {

struct TestRun {
  /// One analysis or pipeline, with its flags.
  SubjectOptions Subject;
  /// This is for the test's own functions, and not for generated ones.
  TargetOverride Target;
};

struct RunLines {
  std::vector<TestRun> Runs;
  /// The commands that give no subject, each with the reason.
  std::vector<std::string> LeftOut;
};

RunLines readRunLines(llvm::StringRef Test);

} // namespace ptrfuzz

#endif
