// Builds a program twice with stock tools, and runs both on one witness.

#ifndef PTRFUZZ_TRIAGE_NATIVE_DEMONSTRATION_H
#define PTRFUZZ_TRIAGE_NATIVE_DEMONSTRATION_H

#include "native/replay/Driver.h"
#include "store/Bug.h"

namespace ptrfuzz {

struct Demonstration {
  const replay::Platform &Target;
  /// The path of the `opt` under test, and its release.
  std::string Opt;
  unsigned Release;
  /// Without any, the second build is that of `llc -O2`.
  std::vector<std::string> OptArguments;
  Limits Allowed;

  /// It is confirmed if the first build prints what the interpreter says, and
  /// the second does not. Else the summary says what happened.
  Confirmation run(const replay::Replay &R) const;
};

} // namespace ptrfuzz

#endif
