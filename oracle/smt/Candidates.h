// Guesses how the loops of a pair go in step. Z3 checks every guess, so a wrong
// one only costs the proof.

#ifndef PTRFUZZ_ORACLE_SMT_CANDIDATES_H
#define PTRFUZZ_ORACLE_SMT_CANDIDATES_H

#include "oracle/smt/Question.h"
#include "oracle/smt/encode/InStep.h"

namespace ptrfuzz::smt {

/// Nothing if the loops cannot be matched. The invariants are ranked by how
/// they fare on \p Inputs.
std::optional<Schedule> guessSchedule(const Side &Before, const Side &After,
                                      llvm::ArrayRef<Witness> Inputs);

} // namespace ptrfuzz::smt

#endif
