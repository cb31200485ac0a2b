// Finds inputs on which real code gets far.
//
// Such code wants pointers to structures, two ends of one container, tags that
// match and sizes that fit. So these runs choose each input as it is first
// used, and note what they compare. To reach new code, the explorer takes a
// comparison that has gone only one way, finds the input that had the value of
// one side, and gives it that of the other. A run that fails late is ended in
// an earlier call that need not return.

#ifndef PTRFUZZ_ORACLE_SEARCH_EXPLORER_H
#define PTRFUZZ_ORACLE_SEARCH_EXPLORER_H

#include "oracle/search/Search.h"

#include <deque>

namespace ptrfuzz::exec {

class Explorer {
public:
  Explorer(const Bytecode &P, const OracleOptions &Options);

  /// A trial that ended well, and did something that no earlier one has. Null
  /// once that has become rare, or the budget is spent.
  Trial *next();

  /// Whether a run may get all of --max-steps.
  bool Insists = true;
  /// Why the run that got furthest did not end well.
  std::string Reason;

private:
  using Decision = Course::Decision;
  /// A block, or an instruction and its outcome.
  using Feature = std::pair<const llvm::Value *, uint64_t>;

  struct Attempt {
    Plan Draft;
    uint64_t MaxSteps;
  };

  std::optional<Attempt> nextAttempt();
  Plan fresh();
  std::optional<Plan> varied();
  std::optional<Plan> joined(const Trial &Made);
  bool isNew(llvm::ArrayRef<const llvm::BasicBlock *> Blocks) const;
  void repair(const Trial &Failed, uint64_t MaxSteps);
  bool tie(Plan &Draft, const Decision &D);
  bool turn(Plan &Draft, const Course &Taken, const Decision &D);
  bool movePointer(Plan &Draft, const Course &Taken, const Decision &D,
                   const llvm::APInt &From, const llvm::APInt &To);
  bool changeNumber(Plan &Draft, const Course &Taken, unsigned Choices,
                    const llvm::APInt &From, const llvm::APInt &To);

  const Bytecode &P;
  const OracleOptions &Options;
  Random Rng;
  const uint64_t ShortRun;
  uint64_t Steps = 0;
  unsigned Tries = 0;
  /// The tries since the last that reached something new.
  unsigned Stale = 0;
  unsigned SlowTries = 0;
  size_t Furthest = 0;
  std::deque<Attempt> Waiting;
  /// Runs that may only have needed more than the steps that they had.
  llvm::SmallVector<std::pair<const Trial *, uint64_t>> Slow;
  std::deque<Trial> Trials;
  /// By any run, and by those that ended well.
  llvm::DenseSet<Feature> Reached, Covered;
  llvm::DenseMap<const llvm::Instruction *, unsigned> Turned;
};

} // namespace ptrfuzz::exec

#endif
