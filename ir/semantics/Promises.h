// Reads the metadata by which two accesses promise not to overlap. This is our
// own reading of the language reference, so that LLVM's can be judged by it.

#ifndef PTRFUZZ_IR_SEMANTICS_PROMISES_H
#define PTRFUZZ_IR_SEMANTICS_PROMISES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instruction.h"

namespace ptrfuzz {

/// Whether the `!tbaa` tags of \p A and \p B rule out an overlap.
bool typesExclude(const llvm::Instruction &A, const llvm::Instruction &B);
/// The same for two tags, either of which may be null.
bool typesExclude(const llvm::MDNode *TagA, const llvm::MDNode *TagB);

/// The tag of the byte at \p Offset in what \p I accesses, or null. That is
/// its `!tbaa`, or else that of a field in its `!tbaa.struct`.
const llvm::MDNode *typeTagAt(const llvm::Instruction &I, uint64_t Offset);

using ScopeSet = llvm::SmallVector<const llvm::MDNode *, 2>;

/// The sets of scopes by which \p A and \p B exclude each other. Any one set is
/// enough, if none of its scopes was declared anew between the two accesses.
llvm::SmallVector<ScopeSet, 1> scopesExcluding(const llvm::Instruction &A,
                                               const llvm::Instruction &B);

/// Whether \p I promises that the bytes it reads never change.
bool promisesConstant(const llvm::Instruction &I);

/// Whether \p I carries any of the promises above.
bool makesPromise(const llvm::Instruction &I);

/// The scope that a call to llvm.experimental.noalias.scope.decl declares.
const llvm::MDNode *declaredScope(const llvm::Instruction &Declaration);

} // namespace ptrfuzz

#endif
