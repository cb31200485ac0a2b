// The oracle's front door: it judges claims, and pairs of functions.

#ifndef PTRFUZZ_ORACLE_ORACLE_H
#define PTRFUZZ_ORACLE_ORACLE_H

#include "ir/claims/Claims.h"
#include "oracle/Options.h"
#include "oracle/Verdict.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace ptrfuzz {

class Source;

namespace smt {
class Solver;
} // namespace smt

/// Keep one for many programs: starting Z3 costs more than most queries. Z3
/// starts threads at its first query, so do not fork after that.
class Oracle {
public:
  explicit Oracle(const OracleOptions &Options = {});
  ~Oracle();

  /// Judges the `@ptrfuzz.*` markers in \p F, which is \p Original or a copy of
  /// it with markers added. Fails if they are malformed.
  ///
  /// \p Reference is the same program with the markers of another build. A
  /// claim that it breaks on the same input then makes no finding, and only the
  /// findings of the result have a meaning.
  llvm::Expected<Judgement>
  judgeClaims(Source &Original, const llvm::Function &F,
              const llvm::Function *Reference = nullptr);

  /// Judges whether \p After does only what \p Before could do. They share an
  /// LLVMContext; globals and callees are matched by name. Fails if their types
  /// or data layouts differ.
  ///
  /// \p Reference is what another build made of \p Before. What differs there
  /// too, on the same input, then makes no finding, and only the findings of
  /// the result have a meaning.
  llvm::Expected<Judgement>
  judgeRefinement(Source &Before, const llvm::Function &After,
                  const llvm::Function *Reference = nullptr);

  /// May be changed between programs.
  OracleOptions Options;

  /// Inputs that the next judgements try before their own, until it is changed.
  /// One that the program could not be given is passed over.
  std::vector<Witness> Suggested;

private:
  std::unique_ptr<smt::Solver> Z3;
};

/// Looks for an input on which \p F ends without UB, by concrete runs alone.
/// The error names what went wrong in the last run, or what is not modelled.
llvm::Expected<Witness> findDefinedRun(const llvm::Function &F,
                                       unsigned Attempts = 16);

} // namespace ptrfuzz

#endif
