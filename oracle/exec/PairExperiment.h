// Holds a pass's output against the original, and names the load at fault.

#ifndef PTRFUZZ_ORACLE_EXEC_PAIREXPERIMENT_H
#define PTRFUZZ_ORACLE_EXEC_PAIREXPERIMENT_H

#include "oracle/exec/Experiment.h"
#include "oracle/exec/Lockstep.h"

namespace ptrfuzz::exec {

class PairExperiment : public Experiment {
public:
  PairExperiment(const Program &Before, const Program &After,
                 const llvm::LoopInfo &BeforeLoops,
                 const llvm::LoopInfo &AfterLoops)
      : Before(Before), After(After), BeforeLoops(BeforeLoops),
        AfterLoops(AfterLoops) {}

  Outcome run(const Witness &Input, uint64_t MaxSteps) override;
  const Program *versioned() const override;
  bool ranEveryVersion() const override;

private:
  /// Looks for a removed load whose value explains \p M.
  bool blameLoad(const Mismatch &M, const Witness &Input, uint64_t MaxSteps,
                 Finding &F) const;
  void explain(const Mismatch &M, llvm::StringRef BadRead, const Witness &Input,
               uint64_t MaxSteps);

  const Program &Before;
  const Program &After;
  const llvm::LoopInfo &BeforeLoops;
  const llvm::LoopInfo &AfterLoops;
  /// The kinds of mismatch that have been explained.
  llvm::SmallVector<std::pair<Shows, llvm::StringRef>> Explained;
  /// The blocks of the output that were part of a Path.
  llvm::DenseSet<const llvm::BasicBlock *> Visited;
};

} // namespace ptrfuzz::exec

#endif
