// Lets libFuzzer see only what an instrumented LLVM or plugin does as a
// subject.
//
// ptrfuzz also calls that library to parse, copy and judge programs, and so
// counts up the same counters. They are therefore put aside whenever a subject
// ends, and put back when the next one starts and when the input is done.

#ifndef PTRFUZZ_FUZZ_TARGET_COVERAGE_H
#define PTRFUZZ_FUZZ_TARGET_COVERAGE_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace ptrfuzz {

class SubjectCoverage {
public:
  /// Finds the counters of all that has been loaded so far.
  SubjectCoverage();

  void setSubjectRuns(bool Runs);
  /// A feature for each counter that the subjects have moved. It starts afresh.
  std::vector<uint64_t> takeFeatures();

  /// Leaves the subjects' counts for libFuzzer, and starts afresh.
  void finishInput();

private:
  struct Region {
    llvm::MutableArrayRef<uint8_t> Live;
    std::vector<uint8_t> Aside;
    /// The executable holds only ptrfuzz, which is never the subject.
    bool Counts = true;
  };

  std::vector<Region> Regions;
  bool SubjectRuns = false;
};

} // namespace ptrfuzz

#endif
