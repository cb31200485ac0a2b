// Changes a function's type, which LLVM can only do by making a new one.

#ifndef PTRFUZZ_GEN_REBUILD_H
#define PTRFUZZ_GEN_REBUILD_H

#include "llvm/IR/Function.h"

namespace ptrfuzz::gen {

/// Replaces \p F by a function with its body and name, that takes \p Parameters
/// and returns what the body returns. A parameter is F's own or has no parent,
/// and is unused afterwards.
llvm::Function &rebuild(llvm::Function &F,
                        llvm::ArrayRef<llvm::Argument *> Parameters,
                        llvm::ArrayRef<llvm::AttributeSet> Attributes);

} // namespace ptrfuzz::gen

#endif
