// What the files of this folder share. An analysis is one function that writes
// its claims as markers, and one row in Subject.cpp.

#ifndef PTRFUZZ_SUBJECT_ADAPTERS_H
#define PTRFUZZ_SUBJECT_ADAPTERS_H

#include "oracle/Random.h"
#include "subject/Managers.h"
#include "subject/Subject.h"
#include "llvm/Support/xxhash.h"

namespace ptrfuzz {

/// Each sets What, and Problem or Features as they apply. Result is a copy of
/// the program, for it to add markers to.
void writeLoopAccessClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);
void writeAliasClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);
void writeClobberClaims(Answer &A, llvm::FunctionAnalysisManager &Analyses);

/// Runs \p Pipeline on A.Owner.
void runPasses(Answer &A, llvm::StringRef Pipeline, Managers &LLVM);

/// It differs if a pass has changed \p M. The order of a block's predecessors,
/// which a comment shows, is no change.
std::string comparableText(const llvm::Module &M);

/// Notes how A.Result differs from \p Before, as far as counts and names tell.
void addRewriteFeatures(Answer &A, const llvm::Function &Before);

/// Notes that the subject did \p What, with those particulars.
template <typename... Numbers>
void addFeature(Answer &A, llvm::StringRef What, Numbers... Particulars) {
  uint64_t Hash = llvm::xxh3_64bits(What);
  ((Hash = mix(Hash, static_cast<uint64_t>(Particulars))), ...);
  A.Features.push_back(Hash);
}

/// Counts that are alike for a fuzzer's purposes get the same number.
inline unsigned bucket(uint64_t Count) {
  return Count < 4 ? Count : 2 + llvm::Log2_64(Count);
}

} // namespace ptrfuzz

#endif
