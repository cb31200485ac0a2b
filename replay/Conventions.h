// How functions pass their arguments: which ways C has, and which a target has.

#ifndef PTRFUZZ_REPLAY_CONVENTIONS_H
#define PTRFUZZ_REPLAY_CONVENTIONS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz::replay {

/// Whether C passes a value of type \p T as it does an integer.
bool isPlain(const llvm::Type *T);

/// Whether C has \p F's way of passing arguments, whatever their types are.
bool hasPlainConvention(const llvm::Function &F);

/// Whether C has types for all that \p F takes and returns.
bool fitsStub(const llvm::Function &F);

/// Whether an ordinary call can have that convention on \p Target.
bool hasConvention(const llvm::Triple &Target, llvm::CallingConv::ID Id);

/// Fails if a function of \p M cannot be called as it asks to be. The error
/// names what is refused.
llvm::Error checkConventions(const llvm::Module &M);

} // namespace ptrfuzz::replay

#endif
