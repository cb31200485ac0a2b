// The runs of `opt` that may turn a wrong answer into wrong code.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_RECIPES_H
#define PTRFUZZ_TRIAGE_CONFIRM_RECIPES_H

#include "subject/Subject.h"
#include "llvm/TargetParser/Triple.h"

namespace ptrfuzz {

/// All the arguments of one run, but for its files.
using Recipe = std::vector<std::string>;

/// The likeliest first. \p Under names one subject, and \p Target is the
/// program's triple.
std::vector<Recipe> recipesFor(const SubjectOptions &Under,
                               llvm::StringRef Cause, unsigned Release,
                               const llvm::Triple &Target);

} // namespace ptrfuzz

#endif
