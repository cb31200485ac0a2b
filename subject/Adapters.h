// What the subjects share: running passes, and telling what they did.

#ifndef PTRFUZZ_SUBJECT_ADAPTERS_H
#define PTRFUZZ_SUBJECT_ADAPTERS_H

#include "subject/Managers.h"
#include "subject/Subject.h"
#include "support/Random.h"
#include "llvm/Support/xxhash.h"

namespace ptrfuzz {

/// Runs \p Pipeline on A.Owner, which is a copy of \p Original.
void runPasses(Answer &A, const llvm::Module &Original,
               llvm::StringRef Pipeline, Managers &LLVM);

/// Whether they would be printed alike. The order of a block's predecessors,
/// which a comment shows, is no difference.
bool areAlike(const llvm::Module &A, const llvm::Module &B);
/// Whether modules of several functions differ only in what these never reach.
bool runAlike(const llvm::Function &A, const llvm::Function &B);

/// Notes how A.Result differs from \p Before, as far as counts and names tell.
/// \p Original has only the globals of that program.
void addRewriteFeatures(Answer &A, const llvm::Module &Original,
                        const llvm::Function &Before);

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
