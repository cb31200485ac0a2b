// Which locals may be read before they are set, at no cost to a proof.

#ifndef PTRFUZZ_IR_SEMANTICS_LOCALS_H
#define PTRFUZZ_IR_SEMANTICS_LOCALS_H

#include "llvm/IR/Instructions.h"

namespace ptrfuzz {

/// Whether \p Local is only loaded and stored whole, and what is loaded is only
/// passed on: to the result, a call or another such local. If it is unset, each
/// of those then gets a value that is free in all its bits.
bool isOnlyPassedOn(const llvm::AllocaInst &Local);

} // namespace ptrfuzz

#endif
