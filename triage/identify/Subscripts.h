// Tells the bugs of DependenceAnalysis apart. It has a test for each form of
// subscripts, and most of its bugs lie in one of those.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_SUBSCRIPTS_H
#define PTRFUZZ_TRIAGE_IDENTIFY_SUBSCRIPTS_H

#include "ir/Witness.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// The test that the addresses of two accesses call for, and "symbolic" if they
/// have an unknown. Nothing if alias analysis decides the pair, or its
/// metadata.
std::vector<std::string> subscriptsOf(llvm::Function &F,
                                      llvm::ArrayRef<Fault> Faults);

} // namespace ptrfuzz

#endif
