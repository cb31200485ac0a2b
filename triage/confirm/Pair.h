// A pass's output, ready to run beside the original.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_PAIR_H
#define PTRFUZZ_TRIAGE_CONFIRM_PAIR_H

#include "oracle/pairs/PairExperiment.h"

namespace ptrfuzz {

struct Pair {
  /// Null unless \p Output has the same function, and both can be interpreted.
  static std::unique_ptr<Pair> of(const llvm::Function &Before,
                                  std::unique_ptr<llvm::Module> Output);

  /// How the oracle says that \p Input shows, at best. Unset if the original
  /// has UB on it, or the output is right.
  std::optional<Shows> outcomeOf(Witness &Input, uint64_t MaxSteps) const;

  std::unique_ptr<llvm::Module> Owner;
  exec::Bytecode Old;
  exec::Bytecode New;
};

} // namespace ptrfuzz

#endif
