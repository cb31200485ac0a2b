// The numbers that real code is likely to get through with.

#ifndef PTRFUZZ_ORACLE_SEARCH_NUMBERS_H
#define PTRFUZZ_ORACLE_SEARCH_NUMBERS_H

#include "llvm/IR/Instruction.h"

namespace ptrfuzz::exec {

/// \p Width bits for \p Use, a load or a call. They keep to its range. The
/// \p Seed of the run decides how small they tend to be.
uint64_t likelyNumber(const llvm::Instruction &Use, unsigned Width,
                      uint64_t Seed, uint64_t Key);

} // namespace ptrfuzz::exec

#endif
