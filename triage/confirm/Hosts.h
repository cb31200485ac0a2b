// Finds processors on which a program can run.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_HOSTS_H
#define PTRFUZZ_TRIAGE_CONFIRM_HOSTS_H

#include "replay/Platform.h"
#include "triage/confirm/Variants.h"

namespace ptrfuzz {

struct Host {
  const replay::Platform *Target;
  /// If its triple or layout has changed, the bug may be gone.
  Variant Copy;
};

/// The best first. With \p WantsCosts, that is one whose triple gives passes a
/// target, even if \p F has none.
std::vector<Host> hostsFor(const llvm::Function &F, const Witness &Input,
                           bool WantsCosts);

} // namespace ptrfuzz

#endif
