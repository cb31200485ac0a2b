// Finds the form in which a subject meets each function in a real compilation.
//
// LLVM's default pipeline runs once on the output of clang's front end, and a
// function is copied when the subject's pass is about to run on it. So a copy
// is also right for passes that take turns with the inliner.

#ifndef PTRFUZZ_SUBJECT_SOURCE_STAGES_H
#define PTRFUZZ_SUBJECT_SOURCE_STAGES_H

#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

struct StagedProgram {
  Subject *Under = nullptr;
  Program Code;
};

/// The passes that \p Pipeline names, without those that only hold others.
llvm::SmallVector<llvm::StringRef> passesIn(llvm::StringRef Pipeline);

/// Optimizes \p M as clang does with \p Options. The result is in the order
/// of M's functions, and then of \p Subjects. A function that is inlined
/// everywhere before a subject's turn is left out for that subject. The
/// programs may be borrowed from \p M. \p OnProgress is called ahead of each
/// pass.
std::vector<StagedProgram> stagePrograms(
    llvm::Module &M, const ClangOptions &Options,
    llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
    llvm::function_ref<void()> OnProgress = [] {});

} // namespace ptrfuzz

#endif
