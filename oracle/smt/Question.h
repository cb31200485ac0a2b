// "Can the claim break?" as formulas, and the way back from a model of them to
// a witness.

#ifndef PTRFUZZ_ORACLE_SMT_QUESTION_H
#define PTRFUZZ_ORACLE_SMT_QUESTION_H

#include "ir/claims/Claims.h"
#include "oracle/Verdict.h"
#include "oracle/smt/encode/Trace.h"
#include "oracle/smt/solver/Solver.h"

namespace ptrfuzz::smt {

/// One way to break the claim. A finding with that cause, or with none given
/// one that shows in that way, makes it old news.
struct Goal {
  Term Broken;
  llvm::StringRef Cause;
  Shows How = Shows::Claim;
  /// Goals with the same premise are asked for together, and under it. The more
  /// it says, the more the presolver can do.
  Term Premise;
};

/// For queries that begin at \p Start, and have one of \p Shares equal parts of
/// --solver-timeout.
Budget budgetOf(const OracleOptions &Options,
                std::chrono::steady_clock::time_point Start,
                unsigned Shares = 1);

struct Question {
  Question(llvm::ArrayRef<const exec::Bytecode *> Sides,
           const OracleOptions &Options)
      : W(Sides, Options), H(W) {}

  /// Fills in the facts: Run is a run without UB, within the unroll bound.
  void assumeDefined();
  Witness witness(Model &M);

  World W;
  Heap H;
  Trace Run;
  /// The `freeze`s whose choices a witness lists.
  std::vector<std::pair<Term, Term>> Freezes;
  std::vector<Term> Facts;
  std::vector<Term> SeldomFacts;
  std::vector<Goal> Goals;
  /// If set, the goals are cheap ones that hold too often. It makes them exact.
  std::function<void()> Sharpen;
};

/// These fail with the name of what the encoder does not model. With \p Unroll
/// 0, loops are summarized.
llvm::Expected<std::unique_ptr<Question>>
askClaims(const exec::Bytecode &P, const llvm::LoopInfo &LI, const Claims &All,
          const OracleOptions &Options, unsigned Unroll);

/// With \p Pinned, the integer and pointer arguments are those of that input,
/// and only some goals are asked for: finding none proves nothing.
llvm::Expected<std::unique_ptr<Question>>
askRefinement(const exec::Bytecode &Before, const llvm::LoopInfo &BeforeLoops,
              const exec::Bytecode &After, const llvm::LoopInfo &AfterLoops,
              const OracleOptions &Options, unsigned Unroll,
              const Witness *Pinned = nullptr);

/// Sets the facts and goals of \p Q, whose Run is that of \p Before, where both
/// that and \p New have been encoded by an InStep.
void compareInStep(Question &Q, const exec::Bytecode &Before, const Trace &New);

struct Side {
  const exec::Bytecode &Code;
  const llvm::LoopInfo &Loops;
};

/// Where does \p After not refine \p Reference, on an input on which neither
/// that nor \p Before has UB? Finding no such input proves nothing.
llvm::Expected<std::unique_ptr<Question>>
askDifference(const Side &Before, const Side &Reference, const Side &After,
              const OracleOptions &Options, unsigned Unroll);

} // namespace ptrfuzz::smt

#endif
