// A question that one run can answer with "no": do these claims hold, does this
// function refine that one. Witnesses from the search and from Z3 all pass
// through here, so nothing else can make a finding.

#ifndef PTRFUZZ_ORACLE_EXEC_EXPERIMENT_H
#define PTRFUZZ_ORACLE_EXEC_EXPERIMENT_H

#include "oracle/Verdict.h"
#include "oracle/exec/Machine.h"
#include "llvm/Analysis/LoopInfo.h"

namespace ptrfuzz::exec {

struct Outcome {
  /// Whether the run ended without UB, and told something.
  bool Conclusive = false;
  /// If not, why.
  std::string Reason;
  /// Whether the original surely had UB, or passed the step limit.
  bool Undefined = false;
  bool OutOfSteps = false;
  /// Whether the claim broke, even if only in a way that was known.
  bool Broken = false;
  /// The most iterations that a loop made.
  uint64_t LongestLoop = 0;
  /// A hash of the loops and the checks that a pass's output went through.
  uint64_t Path = 0;

  /// Notes why \p M, a run of the original, did not end well.
  static Outcome failure(const Machine &M);
};

using Blocks = llvm::SmallPtrSet<const llvm::BasicBlock *, 16>;

/// Counts the iterations of the entry function's loops, and notes the blocks
/// that run.
class LoopCounter : public Observer {
public:
  explicit LoopCounter(const llvm::LoopInfo &LI) : LI(LI) {}

  void onBlock(const llvm::BasicBlock &Block) override;
  void onCalleeBlock(const llvm::BasicBlock &Block) override {
    Ran.insert(&Block);
  }
  void onCall(const Machine &M, const llvm::CallBase &,
              CallKind Kind) override {
    if (Kind == CallKind::Defined)
      Ran.insert(&M.callee()->front());
  }

  /// The iteration that \p L is in, from 0.
  uint64_t iteration(const llvm::Loop *L) const { return Iterations.lookup(L); }
  unsigned loopsEntered() const { return Iterations.size(); }
  uint64_t Longest = 0;
  /// But for the entry function's first.
  Blocks Ran;

private:
  const llvm::LoopInfo &LI;
  const llvm::BasicBlock *Previous = nullptr;
  llvm::SmallDenseMap<const llvm::Loop *, uint64_t, 4> Iterations;
};

/// The original's side of a pair. Once it has ended without an ordered call,
/// any number of outputs can be held against it.
struct SourceRun {
  SourceRun(const Bytecode &P, const llvm::LoopInfo &LI, const Witness &Input,
            uint64_t MaxSteps)
      : Loops(LI), Run(P, Input, {Role::Before, MaxSteps, &Loops}) {}

  LoopCounter Loops;
  Machine Run;
};

class Experiment {
public:
  virtual ~Experiment() = default;

  /// Runs \p Input, and adds to Findings those whose cause is new.
  virtual Outcome run(const Witness &Input, uint64_t MaxSteps) = 0;

  /// The same for an input that the original is known to get through in so many
  /// steps. \p Shared is where experiments leave its run for each other.
  virtual Outcome runShared(const Witness &Input, uint64_t Steps,
                            std::unique_ptr<SourceRun> &Shared) = 0;

  /// A pass's output, if it has more loops than the original.
  virtual const Bytecode *versioned() const { return nullptr; }
  /// Whether a pass's output claims more alignment of some pointer.
  virtual bool raisesAlignment() const { return false; }
  /// Whether each loop of such an output has had a conclusive run.
  virtual bool ranEveryVersion() const { return false; }

  /// The blocks that the subject has changed, or has made claims about.
  virtual Blocks targets() const = 0;
  /// Those of any kind that conclusive runs have gone through.
  Blocks Ran;

  bool knows(llvm::StringRef Cause) const {
    return llvm::any_of(Findings,
                        [&](const Finding &F) { return F.Cause == Cause; });
  }

  /// From now on, their causes are new again.
  virtual std::vector<Finding> takeFindings() {
    return std::exchange(Findings, {});
  }

  std::vector<Finding> Findings;
  struct Sample {
    Witness Input;
    /// How many of the output's loops it entered.
    int64_t Loops;
    /// The most iterations that a loop of the original made.
    int64_t Iterations;
  };
  /// Of the short runs of a versioned output, one that entered the most loops.
  std::optional<Sample> Widest;
};

} // namespace ptrfuzz::exec

#endif
