// The rows of the table of shapes. Each is defined in the file of its name.

#ifndef PTRFUZZ_GEN_SHAPES_SHAPES_H
#define PTRFUZZ_GEN_SHAPES_SHAPES_H

#include "oracle/Random.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz::gen {

void buildForkedLoop(llvm::Module &M, Random &Rng);
void buildPointerPhi(llvm::Module &M, Random &Rng);

} // namespace ptrfuzz::gen

#endif
