// The search and the encoder let an argument point to any global whose address
// is stored somewhere. That is safe for a proof, but a witness must not rely on
// it if no caller can come by the address.

#ifndef PTRFUZZ_ORACLE_CONFINED_H
#define PTRFUZZ_ORACLE_CONFINED_H

#include "ir/Witness.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// Whether \p Input gives \p F the address of a global that gets no further
/// than the module's internal globals.
bool passesConfinedGlobal(const Witness &Input, const llvm::Function &F);

} // namespace ptrfuzz

#endif
