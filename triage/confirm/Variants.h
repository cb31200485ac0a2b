// A program that is minimal for a claim gives a pass nothing to gain by it, and
// nobody a way to see the loss. These variants add both.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_VARIANTS_H
#define PTRFUZZ_TRIAGE_CONFIRM_VARIANTS_H

#include "oracle/Verdict.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz {

struct Variant {
  std::unique_ptr<llvm::Module> Owner;
  llvm::Function *Program = nullptr;
  /// Where to start looking. It may have UB.
  Witness Input;
  /// What was added, in a few words. Empty if nothing was.
  std::string Change;

  static Variant copyOf(const llvm::Function &F, const Witness &Input);
};

/// Valid variants of \p F, the likeliest to show \p Found first.
std::vector<Variant> variantsOf(const llvm::Function &F, const Finding &Found);

/// More of them for a miscompile, which seldom help. They would crowd the
/// others out.
std::vector<Variant> lastResortsOf(const llvm::Function &F,
                                   const Finding &Found);

} // namespace ptrfuzz

#endif
