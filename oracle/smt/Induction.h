// Proves a pair with loops for every trip count. It finds nothing: where it
// fails, the pair may be right or wrong.

#ifndef PTRFUZZ_ORACLE_SMT_INDUCTION_H
#define PTRFUZZ_ORACLE_SMT_INDUCTION_H

#include "oracle/smt/Question.h"

namespace ptrfuzz::smt {

/// Succeeds if \p After refines \p Before, and else says how far it got. \p
/// Inputs are some on which both run well.
llvm::Error proveByInduction(Solver &Z3, const OracleOptions &Options,
                             const Side &Before, const Side &After,
                             llvm::ArrayRef<Witness> Inputs);

} // namespace ptrfuzz::smt

#endif
