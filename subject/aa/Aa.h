// Alias analysis as a subject.

#ifndef PTRFUZZ_SUBJECT_AA_AA_H
#define PTRFUZZ_SUBJECT_AA_AA_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis AliasSubject;

void writeAliasClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);
OptRequest askAlias(unsigned Release);
void readAlias(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
               unsigned Release);

/// The passes that act on an answer about two accesses.
std::vector<OptRequest> aliasConsumers(llvm::StringRef Symptom,
                                       const llvm::Triple &Target);

} // namespace ptrfuzz

#endif
