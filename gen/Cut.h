// Makes programs that exercise pointer analyses out of code that does not.
//
// Csmith's loops count to a constant, and access globals that LLVM can tell
// apart at a glance. A loop that is cut out, and given its objects and its
// bound as arguments, needs run-time checks.

#ifndef PTRFUZZ_GEN_CUT_H
#define PTRFUZZ_GEN_CUT_H

#include "gen/Generator.h"

namespace ptrfuzz {

/// Calls \p Use with the small functions of \p M, and with a new function for
/// each small loop, if they write memory and access it again. A new function
/// lasts as long as that call.
void forEachPiece(llvm::Module &M,
                  llvm::function_ref<void(const llvm::Function &)> Use);

/// Makes \p Piece, the one function that its module defines, a program @f:
/// globals become arguments, as may loop bounds, and addresses get forks.
/// Returns false if the result is too large or has no run without UB.
bool openUp(llvm::Function &Piece, Random &Rng);

} // namespace ptrfuzz

#endif
