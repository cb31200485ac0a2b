// One witness is rarely the one that shows: its loop is too short for a vector,
// or its memory holds zeros. This finds others that break the same claim.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_RELATIVES_H
#define PTRFUZZ_TRIAGE_CONFIRM_RELATIVES_H

#include "oracle/exec/Experiment.h"

namespace ptrfuzz {

/// Inputs to \p P near \p Start on which \p Claim breaks, those that are
/// easiest to set up first. \p Start need not fit the objects and globals of \p
/// P.
std::vector<Witness> relativesOf(const Witness &Start, const exec::Bytecode &P,
                                 exec::Experiment &Claim, uint64_t MaxSteps);

} // namespace ptrfuzz

#endif
