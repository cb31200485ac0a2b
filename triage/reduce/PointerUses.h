// What a whole program does with pointers, in the words of a signature.

#ifndef PTRFUZZ_TRIAGE_REDUCE_POINTERUSES_H
#define PTRFUZZ_TRIAGE_REDUCE_POINTERUSES_H

#include "llvm/IR/Module.h"

#include <array>
#include <set>

namespace ptrfuzz::reduce {

/// From the rarest words to the commonest. The first are for constructs that an
/// analysis may not model at all.
using PointerUses = std::array<std::set<std::string>, 4>;

PointerUses pointerUsesIn(const llvm::Module &M);

struct TellingUse {
  std::string Word;
  bool MayBeUnmodelled;
};

/// The one word that says most about a bug that needs all of \p M.
std::optional<TellingUse> tellingUseIn(const llvm::Module &M);

/// All but the commonest.
std::set<std::string> oddUsesIn(const llvm::Module &M);

} // namespace ptrfuzz::reduce

#endif
