// Finds out which of the installed releases of LLVM have a bug.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_PLACE_H
#define PTRFUZZ_TRIAGE_IDENTIFY_PLACE_H

#include "store/Bug.h"

namespace ptrfuzz {

class InstalledReleases {
public:
  /// The verdict of a release that goes wrong, but not with the bug's symptom.
  static constexpr llvm::StringLiteral OtherFailure = "other-failure";

  /// Looks in PATH for `opt-N`, `optN` and then `opt`. It runs each, which
  /// processes that are forked later need not do again.
  static InstalledReleases find();

  /// Each release runs in a process of its own, and the oracle in this one.
  Placement place(const Reduced &Example) const;

  /// The path of each `opt`, by its major version.
  std::map<unsigned, std::string> Opts;
};

} // namespace ptrfuzz

#endif
