// Tells the bugs of some analyses apart by what the false claim is about. The
// rest of a reduced program mostly only keeps that in use.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_CLAIMED_H
#define PTRFUZZ_TRIAGE_IDENTIFY_CLAIMED_H

#include "oracle/Verdict.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// For a dependence: the test that its subscripts call for, and what is unusual
/// in them. For a fact: its kind, and how the value is made. Otherwise nothing.
std::vector<std::string> claimedIn(llvm::Function &F, const Finding &Found);

} // namespace ptrfuzz

#endif
