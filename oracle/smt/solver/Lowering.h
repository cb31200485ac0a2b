// Turns terms into Z3's. Only this folder's Solver.cpp and the lowerings see
// Z3.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_LOWERING_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_LOWERING_H

#include "oracle/smt/solver/Presolver.h"

#include <memory>
#include <z3++.h>

namespace ptrfuzz::smt {

/// Formulas on their way to a solver. It simplifies each assertion from
/// scratch, outside any budget. So formulas that share their parts must go as
/// one.
class Assertions {
public:
  explicit Assertions(z3::context &Z3) : Waiting(Z3) {}

  void add(const z3::expr &Formula) { Waiting.push_back(Formula); }
  z3::expr take() {
    const z3::expr All = z3::mk_and(Waiting);
    Waiting.resize(0);
    return All;
  }

private:
  z3::expr_vector Waiting;
};

class Lowering {
public:
  explicit Lowering(z3::context &Z3) : Out(Z3), Z3(Z3) {}
  virtual ~Lowering() = default;

  virtual z3::expr formula(Term Truth) = 0;

  /// Tells Z3 of what the lowering left out and a model gets wrong. Lists the
  /// cases that it has told of.
  virtual void correct(const z3::model &, std::vector<z3::expr> &) {}

  /// The applications that Z3 has been told of, and what stands for each. Z3
  /// takes them for arbitrary functions, whether they have a meaning or not.
  std::vector<std::pair<Term, z3::expr>> Applications;

  /// The operations that it has made. Past MaxSize it takes any short cut, and
  /// its result is of no use.
  uint64_t Size = 0;
  uint64_t MaxSize = UINT64_MAX;

  /// It adds the definitions of the variables that it introduces.
  Assertions Out;

protected:
  z3::expr apply(const std::string &Name, const z3::expr_vector &Arguments,
                 const z3::sort &Result) {
    z3::sort_vector Domain(Z3);
    for (const z3::expr &Argument : Arguments)
      Domain.push_back(Argument.get_sort());
    return Z3.function(Name.c_str(), Domain, Result)(Arguments);
  }

  z3::context &Z3;
};

/// The value of a numeral, with room for a sign.
inline llvm::APInt numberIn(const z3::expr &Numeral) {
  llvm::StringRef Digits = Z3_get_numeral_string(Numeral.ctx(), Numeral);
  return {llvm::APInt::getSufficientBitsNeeded(Digits, 10) + 1, Digits, 10};
}

std::unique_ptr<Lowering> lowerToIntegers(z3::context &Z3,
                                          const Presolver &Known);
std::unique_ptr<Lowering> lowerToBitVectors(z3::context &Z3);

} // namespace ptrfuzz::smt

#endif
