// Integer intervals. A bound too large to compute with is infinite.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_INTERVAL_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_INTERVAL_H

#include "llvm/ADT/APInt.h"

#include <algorithm>

namespace ptrfuzz::smt {

using Integer = __int128;

inline constexpr Integer Infinity = Integer(1) << 125;

/// \p N read as signed, or an infinity.
inline Integer toInteger(const llvm::APInt &N) {
  if (N.getSignificantBits() > 125)
    return N.isNegative() ? -Infinity : Infinity;
  if (N.getBitWidth() <= 64)
    return N.getSExtValue();
  llvm::APInt Bits = N.sextOrTrunc(128);
  return Integer(int64_t(Bits.getRawData()[1])) << 64 | Bits.getRawData()[0];
}

inline llvm::APInt toAPInt(Integer N, unsigned Width) {
  return llvm::APInt(128, {uint64_t(N), uint64_t(N >> 64)}).sextOrTrunc(Width);
}

/// \p Divisor is positive.
inline Integer floorDivide(Integer N, Integer Divisor) {
  return N / Divisor - (N % Divisor < 0);
}

inline Integer ceilDivide(Integer N, Integer Divisor) {
  return -floorDivide(-N, Divisor);
}

struct Interval {
  Integer Least = -Infinity;
  Integer Most = Infinity;

  static Interval of(Integer N) { return Interval{N, N}.widened(); }
  /// The values of a type.
  static Interval ofWidth(unsigned Width, bool Signed) {
    if (Width >= 124)
      return {Signed ? -Infinity : 0, Infinity};
    Integer Least = Signed ? -(Integer(1) << (Width - 1)) : 0;
    return {Least, Least + (Integer(1) << Width) - 1};
  }

  bool operator==(const Interval &) const = default;
  bool empty() const { return Least > Most; }
  bool finite() const { return Least > -Infinity && Most < Infinity; }
  bool contains(const Interval &B) const {
    return Least <= B.Least && B.Most <= Most;
  }

  Interval operator&(const Interval &B) const {
    return {std::max(Least, B.Least), std::min(Most, B.Most)};
  }
  Interval operator|(const Interval &B) const {
    return {std::min(Least, B.Least), std::max(Most, B.Most)};
  }
  Interval operator+(const Interval &B) const {
    return finite() && B.finite()
               ? Interval{Least + B.Least, Most + B.Most}.widened()
               : Interval();
  }
  Interval operator*(const Interval &B) const {
    Interval Result{Infinity, -Infinity};
    for (Integer X : {Least, Most})
      for (Integer Y : {B.Least, B.Most}) {
        Integer Product = 0;
        if (!finite() || !B.finite() || __builtin_mul_overflow(X, Y, &Product))
          return {};
        Result = Result | Interval{Product, Product};
      }
    return Result.widened();
  }
  /// The integers whose product with \p Factor lies in this interval.
  Interval over(Integer Factor) const {
    if (Factor < 0)
      return Interval{-Most, -Least}.over(-Factor);
    return {Least == -Infinity ? Least : ceilDivide(Least, Factor),
            Most == Infinity ? Most : floorDivide(Most, Factor)};
  }

private:
  Interval widened() const { return finite() ? *this : Interval(); }
};

} // namespace ptrfuzz::smt

#endif
