// ScalarEvolution as a subject. Its printer says all that is tested, so the
// linked LLVM is read through that too.

#ifndef PTRFUZZ_SUBJECT_SCEV_SCEV_H
#define PTRFUZZ_SUBJECT_SCEV_SCEV_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis EvolutionSubject;

/// Writes the claims of what `print<scalar-evolution>` says of A.Result.
llvm::Error readEvolutions(Answer &A, llvm::ArrayRef<llvm::StringRef> Printed);

} // namespace ptrfuzz

#endif
