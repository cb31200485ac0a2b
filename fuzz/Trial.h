// What `check` and `fuzz` share: a worker says what it is about to do, so that
// its parent knows whom to blame if it dies.

#ifndef PTRFUZZ_FUZZ_TRIAL_H
#define PTRFUZZ_FUZZ_TRIAL_H

#include "store/Settings.h"

namespace ptrfuzz {

enum class Phase : uint8_t {
  /// ptrfuzz is reading, making or copying a program.
  Preparing,
  /// The code under test runs.
  Subject,
  Oracle,
  /// A finding, which has been saved, is being reduced.
  Reducing,
  /// A failure is being held against the reference.
  Comparing,
};

/// A message for the parent, to which more keys can be added.
llvm::json::Object phaseMessage(Phase P);
/// The phase that \p Message announces, if any.
std::optional<Phase> phaseIn(const llvm::json::Object &Message);

/// The phase in which \p S runs. If it has a process of its own, a death of the
/// worker is not its doing.
Phase phaseOf(const Subject &S);

Limits limitsFor(Phase P, const Settings &Chosen);

/// `crash` if the worker failed while the subject ran. Any other death is not
/// LLVM's fault, and is `unknown`.
Judgement blame(Phase P, const Ending &End);

/// Fails if LLVM ended the worker by reporting bad usage, as it does for a
/// pipeline that parses but cannot run. That is no crash.
llvm::Error checkUsage(Phase P, const Ending &End);

/// Such as "died of SIGABRT: LLVM ERROR: ...".
std::string describe(const Ending &End);

} // namespace ptrfuzz

#endif
