// How much a bug matters, for the order in which bugs are shown.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_SEVERITY_H
#define PTRFUZZ_TRIAGE_IDENTIFY_SEVERITY_H

#include "store/Bug.h"

namespace ptrfuzz {

/// From the worst to the least.
enum class Severity : uint8_t {
  /// Plain -O2 builds a program that goes wrong natively.
  MiscompileAtO2,
  /// Some passes do.
  Miscompile,
  Crash,
  /// Only the interpreter has seen a pass go wrong.
  WrongOutput,
  /// No pass has been seen to act on it.
  FalseClaim,
};

Severity severityOf(const Bug &B);
/// Lower-case words and dashes.
llvm::StringRef nameOf(Severity S);

/// The new ones first, and then the farthest from any known bug.
void sortByNovelty(std::vector<Bug> &Bugs);

/// The worst first, and equals by their novelty.
void sortBySeverity(std::vector<Bug> &Bugs);

} // namespace ptrfuzz

#endif
