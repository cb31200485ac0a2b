// Runs a function with markers, and watches its claims.

#ifndef PTRFUZZ_ORACLE_CLAIMS_CLAIMEXPERIMENT_H
#define PTRFUZZ_ORACLE_CLAIMS_CLAIMEXPERIMENT_H

#include "ir/claims/Claims.h"
#include "oracle/claims/Violations.h"
#include "oracle/exec/Experiment.h"

namespace ptrfuzz::exec {

class ClaimExperiment : public Experiment {
public:
  ClaimExperiment(const Bytecode &P, const llvm::LoopInfo &LI,
                  const Claims &All)
      : P(P), LI(LI), All(All) {}

  Outcome run(const Witness &Input, uint64_t MaxSteps) override;

  Outcome runShared(const Witness &Input, uint64_t Steps,
                    std::unique_ptr<SourceRun> &) override {
    // The markers take steps too.
    return run(Input, llvm::SaturatingMultiply<uint64_t>(
                          Steps, 8 + All.Values.size()));
  }

  Blocks targets() const override;

  /// Whether the runs are those of a whole program, from its start.
  bool startsProgram() const {
    return All.Closed || (All.OfProgram && P.entry().getName() == "main");
  }

  /// The claim that a finding with that cause and input is about.
  std::optional<BrokenClaim> firstBroken(llvm::StringRef Cause,
                                         const Witness &Input,
                                         uint64_t MaxSteps) const;

  /// The claims that are not Shared. Z3 is content with one model for each
  /// cause, so only among these can it find what those hide.
  Claims unsharedClaims() const;

  /// Another build's claims about the same program. If it is set, a claim that
  /// it breaks on the same input makes no finding, and joins Shared.
  const ClaimExperiment *Reference = nullptr;
  std::set<BrokenClaim> Shared;

private:
  Violations watch(const Witness &Input, uint64_t MaxSteps) const;
  std::set<BrokenClaim> brokenInReference(const std::set<BrokenClaim> &Own,
                                          const Witness &Input,
                                          uint64_t MaxSteps) const;

  const Bytecode &P;
  const llvm::LoopInfo &LI;
  const Claims &All;
};

} // namespace ptrfuzz::exec

#endif
