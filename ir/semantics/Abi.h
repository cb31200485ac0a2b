// What a function and its callers must agree on, apart from its type.

#ifndef PTRFUZZ_IR_SEMANTICS_ABI_H
#define PTRFUZZ_IR_SEMANTICS_ABI_H

#include "llvm/IR/InstrTypes.h"
#include <string>

namespace ptrfuzz {

/// The calling convention, and the attributes that change how values are
/// passed, as text.
std::string abiOf(const llvm::Function &F);
std::string abiOf(const llvm::CallBase &Call);

/// Whether code outside the module may call both versions of a function.
bool keepsItsCallers(const llvm::Function &Before, const llvm::Function &After);

} // namespace ptrfuzz

#endif
