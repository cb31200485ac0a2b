// Scalable vectors, for one value of vscale at a time. The interpreter and the
// encoder know only fixed vectors, and few of the intrinsics on them.

#ifndef PTRFUZZ_IR_SEMANTICS_SCALABLE_H
#define PTRFUZZ_IR_SEMANTICS_SCALABLE_H

#include "ir/Program.h"
#include "llvm/IR/IntrinsicInst.h"

namespace ptrfuzz {

/// Whether the module of \p F has something that withVScale() replaces. It is
/// false if a function has scalable parameters or results, which stay refused.
bool dependsOnVScale(const llvm::Function &F);

/// The values of vscale that \p F allows, from the least. Without an upper
/// limit, they end at the largest of any target.
llvm::SmallVector<unsigned> vscalesOf(const llvm::Function &F);

/// A copy of \p Entry's module in which vectors are fixed.
Program withVScale(const llvm::Function &Entry, unsigned VScale);

/// Whether expand() knows \p ID.
bool isExpanded(llvm::Intrinsic::ID ID);
/// Replaces \p Call, which has fixed vectors, by plainer instructions.
void expand(llvm::IntrinsicInst &Call, unsigned VScale);

} // namespace ptrfuzz

#endif
