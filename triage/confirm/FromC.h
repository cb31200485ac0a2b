// Shows that a bug is within reach of a C programmer.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_FROMC_H
#define PTRFUZZ_TRIAGE_CONFIRM_FROMC_H

#include "triage/confirm/Demonstration.h"

namespace ptrfuzz {

/// \p C is the confirmation that \p R gave. It gets a source and its commands
/// if `clang -O2` miscompiles the same program in C, under the same driver.
void tryFromC(const replay::Platform &Target, const replay::Replay &R,
              Limits Allowed, Confirmation &C);

} // namespace ptrfuzz

#endif
