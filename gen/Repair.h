// Gives a program an execution without UB by promising less.

#ifndef PTRFUZZ_GEN_REPAIR_H
#define PTRFUZZ_GEN_REPAIR_H

#include "llvm/IR/Function.h"

namespace ptrfuzz::gen {

enum class Health : uint8_t { Defined, Repaired, Hopeless };

/// Weakens the valid function \p F until the interpreter finds a run without
/// UB: first alignments, then no-wrap flags, then attributes and metadata.
Health repair(llvm::Function &F);

} // namespace ptrfuzz::gen

#endif
