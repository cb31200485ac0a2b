// Runs several builds or alias pipelines on the same programs, and survives
// whatever happens.
//
// As in Checker.h, a forked worker does the work. If it dies, the next one
// takes up the same comparison, with that death for the answer of the side that
// was at hand. So the other sides are still judged.

#ifndef PTRFUZZ_FUZZ_DIFFER_H
#define PTRFUZZ_FUZZ_DIFFER_H

#include "fuzz/Checker.h"
#include "gen/Generator.h"

namespace ptrfuzz {

struct DiffSide {
  std::string Name;
  /// Every side names the same analyses and pipelines.
  SubjectOptions Subjects;
};

struct DiffRequest {
  /// The first is the baseline.
  std::vector<DiffSide> Sides;
  std::vector<std::string> Files;
  /// After the files come that many programs, as `ptrfuzz gen` makes them.
  uint64_t Count = 0;
  uint64_t Seed = 0;
  std::vector<const Shape *> Shapes;
  /// For the oracle and the limits.
  Settings Chosen;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
};

/// Results are as `ptrfuzz diff --json` prints them. What subjects print goes
/// to \p Log. Fails only if no work can be done.
llvm::Error diffPrograms(const DiffRequest &Request, CheckListener &Listener,
                         llvm::raw_ostream &Log);

} // namespace ptrfuzz

#endif
