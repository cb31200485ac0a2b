// Builds a program twice with stock tools, and runs both on one witness.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_DEMONSTRATION_H
#define PTRFUZZ_TRIAGE_CONFIRM_DEMONSTRATION_H

#include "replay/Driver.h"
#include "store/Bug.h"

namespace ptrfuzz {

struct Demonstration {
  const replay::Platform &Target;
  /// The path of the `opt` under test, and its release.
  std::string Opt;
  unsigned Release;

  std::vector<std::string> OptArguments;
  Limits Allowed;
  /// If it is set, it makes the second build in place of `opt`.
  std::optional<replay::Step> BackEnd;
  /// If it is set, it makes the first build in place of `llc`.
  std::optional<replay::Step> Unoptimized;
  /// What these two steps find in program.c.
  std::string Source;

  /// It is confirmed if the first build prints what the interpreter says, and
  /// the second does not. Else the summary says what happened.
  Confirmation run(const replay::Replay &R) const;
};

} // namespace ptrfuzz

#endif
