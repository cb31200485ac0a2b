// LoopAccessAnalysis as a subject.

#ifndef PTRFUZZ_SUBJECT_LAA_LAA_H
#define PTRFUZZ_SUBJECT_LAA_LAA_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis LoopAccessSubject;

void writeLoopAccessClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);
OptRequest askLoopAccess(unsigned Release);
void readLoopAccess(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
                    unsigned Release);

} // namespace ptrfuzz

#endif
