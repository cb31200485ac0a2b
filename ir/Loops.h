// The loops of a function that is only read.

#ifndef PTRFUZZ_IR_LOOPS_H
#define PTRFUZZ_IR_LOOPS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace ptrfuzz {

inline llvm::LoopInfo loopsOf(const llvm::Function &F) {
  return llvm::LoopInfo(llvm::DominatorTree(const_cast<llvm::Function &>(F)));
}

} // namespace ptrfuzz

#endif
