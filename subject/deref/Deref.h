// What LLVM's queries say of single pointers, as a subject: what can be loaded
// through them, their alignment, their objects' sizes, and their captures.

#ifndef PTRFUZZ_SUBJECT_DEREF_DEREF_H
#define PTRFUZZ_SUBJECT_DEREF_DEREF_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis PointerSubject;

// Queries.cpp
void writePointerClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);

// Probes.cpp
void addPointerProbes(llvm::Function &F, llvm::StringRef Only);
void readPointerProbes(llvm::MutableArrayRef<Answer> Answers,
                       llvm::StringRef Text, unsigned Release);
/// The printed lines about the loads of probes, or else those with their calls.
Lines answersToProbes(const Lines &Printed, bool OfLoads);

} // namespace ptrfuzz

#endif
