// MemorySSA as a subject.

#ifndef PTRFUZZ_SUBJECT_MEMORYSSA_MEMORYSSA_H
#define PTRFUZZ_SUBJECT_MEMORYSSA_MEMORYSSA_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis ClobberSubject;

void writeClobberClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);
OptRequest askClobbers(unsigned Release);
void readClobbers(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
                  unsigned Release);

} // namespace ptrfuzz

#endif
