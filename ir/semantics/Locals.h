// What the uses of a local or of a pointer show, with no analysis.

#ifndef PTRFUZZ_IR_SEMANTICS_LOCALS_H
#define PTRFUZZ_IR_SEMANTICS_LOCALS_H

#include "llvm/IR/Instructions.h"

namespace ptrfuzz {

/// Whether \p Local is only loaded and stored whole, and what is loaded is only
/// passed on: to the result, a call or another such local. If it is unset, each
/// of those then gets a value that is free in all its bits.
bool isOnlyPassedOn(const llvm::AllocaInst &Local);

/// Whether \p Holds is true of each use of \p Pointer and of what is based on
/// it.
bool allUses(const llvm::Value &Pointer,
             llvm::function_ref<bool(const llvm::Use &)> Holds);

bool isStoredValue(const llvm::Use &U);

/// Whether \p Pointer serves only as the address of loads and stores. A
/// volatile one would show it to the outside.
bool isOnlyAccessed(const llvm::Value &Pointer);

} // namespace ptrfuzz

#endif
