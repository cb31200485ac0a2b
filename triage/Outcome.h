// The one meaning of a run's result. `fuzz`, `triage`, `report`, the libFuzzer
// target and every format of a report take it from here.

#ifndef PTRFUZZ_TRIAGE_OUTCOME_H
#define PTRFUZZ_TRIAGE_OUTCOME_H

#include <cstdint>

namespace ptrfuzz {

/// The values are exit statuses.
enum class Outcome : uint8_t {
  /// Each subject was tested, and every failure is shown to be old.
  Passed = 0,
  /// There is a failure that is not shown to be old.
  Failed = 1,
  /// There is none, but input was bad, a tool broke, or a subject was not
  /// tested.
  NoEvidence = 2,
};

/// Why a work folder with no bug and no campaign is no evidence.
inline constexpr const char *NothingTested =
    "nothing has been tested in this work folder";

inline Outcome outcomeOf(bool AnyNew, bool AnyGap) {
  if (AnyNew)
    return Outcome::Failed;
  return AnyGap ? Outcome::NoEvidence : Outcome::Passed;
}

} // namespace ptrfuzz

#endif
