// Simplifies a conjunction by the bounds that it implies, before Z3 sees it.
//
// Most of a formula about addresses is about wrap-around that cannot happen: an
// access in the last iteration bounds the trip count, and that bounds every
// other address. Z3 would find this out again in each case that it tries. Here
// it is found once, by propagating intervals, and the wraps are rewritten to
// plain sums. Many formulas then turn out false without Z3.
//
// Comparisons become bounds on a form: a sum of atoms with no constant and no
// common factor, in a width in which it does not wrap.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_PRESOLVER_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_PRESOLVER_H

#include "oracle/smt/solver/Interval.h"
#include "oracle/smt/solver/Term.h"
#include "llvm/ADT/MapVector.h"

namespace ptrfuzz::smt {

class Presolver {
public:
  explicit Presolver(Terms &T) : T(T) {}

  /// Returns facts that are equivalent to \p Facts, given boundsOf() and
  /// definitionOf() for each variable.
  std::vector<Term> simplify(std::vector<Term> Facts);
  /// A term with the same value wherever the facts hold.
  Term rewrite(Term X);

  /// The range of a variable, if one was found.
  std::optional<Interval> boundsOf(Term Variable) const;
  /// What a variable was replaced by, if anything.
  Term definitionOf(Term Variable) const {
    return Definitions.lookup(Variable.node());
  }

private:
  /// Factor * Sum + Offset. Sum is null if there is only the offset.
  struct Form {
    Term Sum;
    Integer Factor;
    Integer Offset;
  };

  // Presolver.cpp: learning.
  void learn(Term Fact, std::vector<Term> &Rest);
  void restrict(Term Sum, Interval Range);
  void propagate(Term Sum, Interval Range);
  void unwrap(Term Atom, Interval Range);
  bool eliminate(Term Sum, Integer Value);
  void forget();

  // Rewriting.cpp
  Term rewriteNew(Term X);
  Term rewriteApplication(Term X, llvm::ArrayRef<Term> In);
  Term integerOf(Term X);
  Term reduce(Term X, bool Signed);
  Interval rangeOf(Term Wide);
  Interval rangeOfAtom(Term Atom);
  Interval rangeOfParts(Term Wide);
  std::optional<Form> formOf(Term Wide);
  Term isWithin(Term Wide, Interval Range);
  Term compare(Kind How, Term A, Term B);
  Term wide(Integer N);
  static Term variableIn(Term Atom);

  Terms &T;
  bool Contradicted = false;
  bool Progress = false;
  llvm::DenseMap<const Node *, Interval> Variables;
  llvm::DenseMap<const Node *, Term> Definitions;

  // Of one pass.
  std::vector<Term> Units;
  llvm::MapVector<const Node *, Interval> Bounds;
  llvm::DenseMap<const Node *, bool> Truths;
  /// The wrapped values that occur in bounds.
  std::vector<Term> Anchors;
  /// The terms whose distance from those is being worked out.
  llvm::SmallPtrSet<const Node *, 4> Measured;
  llvm::DenseMap<const Node *, Term> Rewritten, Integers;
  llvm::DenseMap<const Node *, Interval> Ranges;

  llvm::DenseMap<const Node *, std::optional<Form>> Forms;
};

} // namespace ptrfuzz::smt

#endif
