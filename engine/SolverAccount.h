// Holds Z3 to an average for each program, which is --solver-ration. A hard
// program is not worth the hundreds of easy ones that would fit in its time.

#ifndef PTRFUZZ_ENGINE_SOLVERACCOUNT_H
#define PTRFUZZ_ENGINE_SOLVERACCOUNT_H

#include "llvm/IR/Function.h"

namespace ptrfuzz {

class SolverAccount {
public:
  /// Adds what \p F earns of \p Income, and returns whether Z3 may be asked
  /// about it.
  bool allows(const llvm::Function &F, int64_t Income);

  void charge(uint64_t Units) { Balance -= static_cast<int64_t>(Units); }

private:
  int64_t Balance = 0;
};

} // namespace ptrfuzz

#endif
