// Tells the bugs of an inter-procedural pass apart. Its programs have too many
// constructs for those to tell much. But most of its bugs are a false fact that
// it has added, and the output does right once that is taken away.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_CURE_H
#define PTRFUZZ_TRIAGE_IDENTIFY_CURE_H

#include "triage/reduce/TestRunner.h"

namespace ptrfuzz {

/// Whether the output would do right on the witness after \p Weaken, which says
/// whether it has changed anything.
bool isCuredBy(const reduce::WorkItem &S, reduce::TestRunner &P,
               llvm::function_ref<bool(llvm::Module &)> Weaken);

bool dropGEPFlags(llvm::Module &M);

/// The name of the attribute, metadata or flag whose removal is a cure, if any.
std::optional<std::string> falseFactOf(const reduce::WorkItem &S,
                                       reduce::TestRunner &P);

} // namespace ptrfuzz

#endif
