#include "oracle/exec/Experiment.h"

using namespace llvm;

namespace ptrfuzz::exec {

Outcome Outcome::failure(const Machine &M) {
  return {.Reason = M.failure(),
          .Undefined = M.status() == Status::Undefined,
          .OutOfSteps = M.status() == Status::OutOfSteps};
}

void LoopCounter::onBlock(const BasicBlock &Block) {
  const Loop *L = LI.getLoopFor(&Block);
  if (L && L->getHeader() == &Block) {
    uint64_t &Count = Iterations[L];
    Count = Previous && L->contains(Previous) ? Count + 1 : 0;
    Longest = std::max(Longest, Count + 1);
  }
  Ran.insert(Previous = &Block);
}

} // namespace ptrfuzz::exec
