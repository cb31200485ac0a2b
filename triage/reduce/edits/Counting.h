// Tells the loops that count from those that end in some other way. It is much
// cruder than ScalarEvolution, and so the same in every release.

#ifndef PTRFUZZ_TRIAGE_REDUCE_EDITS_COUNTING_H
#define PTRFUZZ_TRIAGE_REDUCE_EDITS_COUNTING_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace ptrfuzz::reduce {

/// Whether \p Phi, of the header of \p L, changes by a fixed step.
bool isInduction(const llvm::PHINode &Phi, const llvm::Loop &L);

/// Whether \p Exiting leaves \p L by comparing sums and multiples of counters.
bool isCountedExit(const llvm::BasicBlock &Exiting, const llvm::Loop &L);

} // namespace ptrfuzz::reduce

#endif
