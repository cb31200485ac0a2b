// Runs a function with markers, and watches its claims.

#ifndef PTRFUZZ_ORACLE_EXEC_CLAIMEXPERIMENT_H
#define PTRFUZZ_ORACLE_EXEC_CLAIMEXPERIMENT_H

#include "oracle/exec/Experiment.h"
#include "oracle/ir/Claims.h"

namespace ptrfuzz::exec {

class ClaimExperiment : public Experiment {
public:
  ClaimExperiment(const Program &P, const llvm::LoopInfo &LI, const Claims &All)
      : P(P), LI(LI), All(All) {}

  Outcome run(const Witness &Input, uint64_t MaxSteps) override;

private:
  const Program &P;
  const llvm::LoopInfo &LI;
  const Claims &All;
};

} // namespace ptrfuzz::exec

#endif
