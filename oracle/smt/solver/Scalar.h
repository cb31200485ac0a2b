// The encoder's values. A vector or an aggregate is a row of scalars.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_SCALAR_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_SCALAR_H

#include "oracle/smt/solver/Term.h"

namespace ptrfuzz::smt {

/// The width of sums that must not wrap: an address plus a 64-bit product.
/// They are compared as signed.
inline constexpr unsigned Exact = 136;
inline constexpr unsigned OriginWidth = 16;

/// What a pointer may access.
struct Provenance {
  /// The bounds of its object. Both are 0 if it has none.
  Term Low;
  Term High;
  /// What it is based on: an index into World::Sources.
  Term Origin;

  bool exists() const { return Origin.exists(); }
  bool operator==(const Provenance &) const = default;
};

struct Scalar {
  /// Of a pointer, only the bits that an index can change.
  Term Bits;
  Term Poison;
  Provenance From;
  /// The other bits of a pointer, if its index is narrower than itself.
  Term Top;

  Term allBits() const { return Top.exists() ? concat(Top, Bits) : Bits; }
  Term address() const { return zext(allBits(), Exact); }
};

using Row = llvm::SmallVector<Scalar, 1>;

/// Lane \p I, where a scalar stands for all lanes.
inline const Scalar &lane(const Row &R, size_t I) {
  return R[R.size() == 1 ? 0 : I];
}

inline Provenance ite(Term C, const Provenance &A, const Provenance &B) {
  if (!A.exists())
    return {};
  return {ite(C, A.Low, B.Low), ite(C, A.High, B.High),
          ite(C, A.Origin, B.Origin)};
}

inline Scalar ite(Term C, const Scalar &A, const Scalar &B) {
  return {ite(C, A.Bits, B.Bits), ite(C, A.Poison, B.Poison),
          ite(C, A.From, B.From),
          A.Top.exists() ? ite(C, A.Top, B.Top) : Term()};
}

inline Row ite(Term C, const Row &A, const Row &B) {
  Row Result;
  for (size_t I = 0; I < A.size(); ++I)
    Result.push_back(ite(C, A[I], B[I]));
  return Result;
}

/// Where an access is made.
struct Place {
  /// The address in the pointer's width, in which a constant distance to
  /// another shows, and as an exact sum.
  Term Narrow;
  Term Address;
  Provenance From;

  static Place of(const Scalar &Pointer) {
    return {Pointer.Bits, Pointer.address(), Pointer.From};
  }
  Place operator+(Term Offset) const {
    return {Narrow + zext(Offset, Narrow.width()), Address + Offset, From};
  }
  Place operator+(uint64_t Offset) const {
    return *this + Address->Owner->constant(Exact, Offset);
  }
};

inline Term inRange(Term Address, Term Low, Term High) {
  return sle(Low, Address) && slt(Address, High);
}

} // namespace ptrfuzz::smt

#endif
