// Asks Z3 whether formulas can hold.
//
// The first try is cheap and leaves things out: it is presolved, uses integers,
// takes functions for arbitrary, and lacks the facts that seldom matter.
// Whatever it finds impossible is impossible. After a model, what was left out
// is added bit by bit. If that leads nowhere, the last try uses bit-vectors.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_SOLVER_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_SOLVER_H

#include "oracle/smt/solver/Term.h"

#include <chrono>
#include <memory>

namespace ptrfuzz::smt {

/// Values for all terms, of which the formulas decide some.
class Model {
public:
  virtual ~Model() = default;
  virtual llvm::APInt value(Term T) = 0;
  /// Whether Z3 chose the value of this application.
  virtual bool decides(Term Application) = 0;

  uint64_t number(Term T) { return value(T).getLimitedValue(); }
  bool holds(Term T) { return value(T).isOne(); }
};

struct Budget {
  /// Z3's resource units for one try.
  unsigned Units;
  std::chrono::steady_clock::time_point Deadline;
};

enum class Theory : uint8_t { Both, Integers, BitVectors };

/// Z3's state, which is costly to make. It serves one query at a time.
class Solver {
public:
  Solver();
  ~Solver();

  /// What has been spent on its behalf, in Z3's units or their equivalent. It
  /// is the same on every machine.
  uint64_t Work = 0;
  /// From here on, queries give up.
  uint64_t MaxWork = UINT64_MAX;

private:
  friend class Query;
  struct State;
  std::unique_ptr<State> Z3;
};

class Query {
public:
  enum class Result : uint8_t {
    Impossible,
    /// The caller accepted a model.
    Accepted,
    /// The caller turned down a model that satisfies the formulas.
    Rejected,
    GaveUp,
  };

  /// Both lists of facts hold. Those in \p Seldom are rarely needed.
  Query(Solver &Z3, const Budget &Limits, llvm::ArrayRef<Term> Facts,
        llvm::ArrayRef<Term> Seldom = {}, Theory Use = Theory::Both);

  /// \p Accept may also be shown models that get a function wrong.
  Result check(Term Goal, llvm::function_ref<bool(Model &)> Accept);

private:
  Solver::State &engines();
  Result tryIntegers(const std::vector<Term> &All,
                     llvm::function_ref<bool(Model &)> Accept);

  Solver &Z3;
  Budget Limits;
  std::vector<Term> Facts;
  std::vector<Term> Seldom;
  Theory Use;
};

} // namespace ptrfuzz::smt

#endif
