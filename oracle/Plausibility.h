// How easy a witness is to believe. A proof covers every input that the
// language allows, but a finding should have one that a real caller would pass.

#ifndef PTRFUZZ_ORACLE_PLAUSIBILITY_H
#define PTRFUZZ_ORACLE_PLAUSIBILITY_H

#include "oracle/Options.h"
#include "oracle/Witness.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// The smallest set of inputs that has \p W, an input to \p F.
InputModel modelOf(const Witness &W, const llvm::Function &F);

/// What sets \p Model apart from the usual inputs, in lower-case words and
/// dashes.
std::vector<std::string> odditiesOf(InputModel Model);

/// The subsets of \p Widest that are worth a search of their own, the most
/// plausible first. The last is \p Widest.
llvm::SmallVector<InputModel, 4> modelsWithin(InputModel Widest);

} // namespace ptrfuzz

#endif
