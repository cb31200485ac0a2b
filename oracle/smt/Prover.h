// Decides which questions to put to Z3, and what its answers amount to. A model
// counts for nothing until the interpreter has replayed it.

#ifndef PTRFUZZ_ORACLE_SMT_PROVER_H
#define PTRFUZZ_ORACLE_SMT_PROVER_H

#include "oracle/exec/Experiment.h"
#include "oracle/smt/Question.h"

namespace ptrfuzz::smt {

class Prover {
public:
  using Asker =
      llvm::function_ref<llvm::Expected<std::unique_ptr<Question>>(unsigned)>;

  /// \p Ask makes the question for an unroll bound. \p ShortestRun is the least
  /// that the longest loop has made in a run without UB, if there was one.
  /// --solver-timeout counts from \p Start.
  Prover(Solver &Z3, const OracleOptions &Options, exec::Experiment &Replay,
         Asker Ask, std::optional<uint64_t> ShortestRun,
         std::chrono::steady_clock::time_point Start);

  /// Returns `proved`, `bounded`, `unknown`, or `tested` if the program cannot
  /// be encoded. That speaks only of causes that the experiment has not found.
  /// With \p Summarize, it first tries for all trip counts.
  Judgement run(bool Summarize);

  /// Whether the verdict is `unknown` only because Z3 passed a limit.
  bool GaveUp = false;

private:
  using Result = Query::Result;

  std::optional<Judgement> summarized(Question &Q);
  Judgement unrolled(unsigned Unroll);
  /// Looks for one new cause after another. A model with a loop of more than
  /// \p Longest iterations is not replayed, and ends the hunt as Accepted.
  Result hunt(Question &Q, Query &Z, Term Within, uint64_t Longest);
  Result huntAmong(Question &Q, Query &Z, llvm::ArrayRef<Goal> Goals,
                   Term Within, uint64_t Longest);
  bool isSettled(const Goal &G) const;
  bool replay(Question &Q, Model &M, uint64_t Iterations);
  bool hasRunWithin(Query &Z, Term Within, uint64_t Bound);

  Solver &Z3;
  const OracleOptions &Options;
  exec::Experiment &Replay;
  Asker Ask;
  std::optional<uint64_t> ShortestRun;
  Budget Limits;
  exec::Outcome LastReplay;
  /// The kinds of goal for which a model has replayed.
  llvm::SmallVector<std::pair<llvm::StringRef, Shows>> Settled;
};

} // namespace ptrfuzz::smt

#endif
