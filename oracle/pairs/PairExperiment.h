// Holds a pass's output against the original, and names the load at fault.

#ifndef PTRFUZZ_ORACLE_PAIRS_PAIREXPERIMENT_H
#define PTRFUZZ_ORACLE_PAIRS_PAIREXPERIMENT_H

#include "oracle/exec/Experiment.h"
#include "oracle/pairs/AddedPromises.h"
#include "oracle/pairs/ChangedBlocks.h"
#include "oracle/pairs/Lockstep.h"

namespace ptrfuzz::exec {

class PairExperiment : public Experiment {
public:
  PairExperiment(const Bytecode &Before, const Bytecode &After,
                 const llvm::LoopInfo &BeforeLoops,
                 const llvm::LoopInfo &AfterLoops)
      : Before(Before), After(After), BeforeLoops(BeforeLoops),
        AfterLoops(AfterLoops), AddsPromises(mayAddPromises(Before, After)),
        Versioned(AfterLoops.getLoopsInPreorder().size() >
                  BeforeLoops.getLoopsInPreorder().size()) {}

  Outcome run(const Witness &Input, uint64_t MaxSteps) override;
  Outcome runShared(const Witness &Input, uint64_t MaxSteps,
                    std::unique_ptr<SourceRun> &Shared) override;
  const Bytecode *versioned() const override;
  bool raisesAlignment() const override;
  bool ranEveryVersion() const override;
  Blocks targets() const override { return changedBlocks(Before, After); }
  std::vector<Finding> takeFindings() override {
    Explained.clear();
    return Experiment::takeFindings();
  }

  /// Another build's output for the same program. If it is set, a difference
  /// that it has too, on the same input, makes no finding.
  const Bytecode *Reference = nullptr;

private:
  Differences differencesOf(const Bytecode &Output, const Witness &Input,
                            uint64_t MaxSteps) const;
  /// For an input on which the course of a run depends on a free choice.
  std::optional<Outcome> runGuessing(const Witness &Input, uint64_t MaxSteps);
  /// The first mismatch on \p Input that the reference does not have.
  std::optional<Mismatch> compare(Lockstep &Both) const;
  /// Looks for a removed load whose value explains \p M.
  bool blameLoad(const Mismatch &M, const Witness &Input, uint64_t MaxSteps,
                 Finding &F) const;
  void explain(const Mismatch &M, llvm::StringRef BadRead, const Witness &Input,
               uint64_t MaxSteps);

  /// Returns whether an attribute that the pass has added is false.
  bool checkAddedPromises(const Witness &Given, uint64_t MaxSteps);

  const Bytecode &Before;
  const Bytecode &After;
  const llvm::LoopInfo &BeforeLoops;
  const llvm::LoopInfo &AfterLoops;
  bool AddsPromises;
  bool Versioned;
  /// Those of the reference, on the input at hand.
  Differences Excused;
  /// The kinds of mismatch that have been explained.
  llvm::SmallVector<std::pair<Shows, llvm::StringRef>> Explained;
};

} // namespace ptrfuzz::exec

#endif
