// The rows of the table of shapes.

#ifndef PTRFUZZ_GEN_SHAPES_SHAPES_H
#define PTRFUZZ_GEN_SHAPES_SHAPES_H

#include "oracle/Random.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz::gen {

void buildForkedLoop(llvm::Module &M, Random &Rng);
void buildPointerPhi(llvm::Module &M, Random &Rng);
void buildPhiChain(llvm::Module &M, Random &Rng);
void buildSelectTree(llvm::Module &M, Random &Rng);
void buildGlobalChain(llvm::Module &M, Random &Rng);
void buildAliasQuery(llvm::Module &M, Random &Rng);
void buildVectorLoop(llvm::Module &M, Random &Rng);
void buildCarriedLoop(llvm::Module &M, Random &Rng);
void buildInvariantLoop(llvm::Module &M, Random &Rng);
void buildTwinPaths(llvm::Module &M, Random &Rng);
void buildGuardedAccess(llvm::Module &M, Random &Rng);
void buildCopyChain(llvm::Module &M, Random &Rng);

void buildSharedPlaces(llvm::Module &M, Random &Rng);
void buildFillLoop(llvm::Module &M, Random &Rng);
void buildMatrixLoop(llvm::Module &M, Random &Rng);
void buildAdjacentLoops(llvm::Module &M, Random &Rng);

} // namespace ptrfuzz::gen

#endif
