// Runs a function with markers, and watches its claims.

#ifndef PTRFUZZ_ORACLE_EXEC_CLAIMEXPERIMENT_H
#define PTRFUZZ_ORACLE_EXEC_CLAIMEXPERIMENT_H

#include "oracle/exec/Experiment.h"
#include "oracle/exec/Violations.h"
#include "oracle/ir/Claims.h"

namespace ptrfuzz::exec {

class ClaimExperiment : public Experiment {
public:
  ClaimExperiment(const Program &P, const llvm::LoopInfo &LI, const Claims &All)
      : P(P), LI(LI), All(All) {}

  Outcome run(const Witness &Input, uint64_t MaxSteps) override;

  /// The claims that are not Shared. Z3 is content with one model for each
  /// cause, so only among these can it find what those hide.
  Claims unsharedClaims() const;

  /// Another build's claims about the same program. If it is set, a claim that
  /// it breaks on the same input makes no finding, and joins Shared.
  const ClaimExperiment *Reference = nullptr;
  std::set<BrokenClaim> Shared;

private:
  std::set<BrokenClaim> brokenInReference(const Witness &Input,
                                          uint64_t MaxSteps) const;

  const Program &P;
  const llvm::LoopInfo &LI;
  const Claims &All;
};

} // namespace ptrfuzz::exec

#endif
