// The interpreter's values. A vector or an aggregate is a row of scalars.

#ifndef PTRFUZZ_ORACLE_EXEC_SCALAR_H
#define PTRFUZZ_ORACLE_EXEC_SCALAR_H

#include "ir/Witness.h"
#include "llvm/ADT/ArrayRef.h"

namespace ptrfuzz::exec {

/// The provenance of a pointer that was made from an integer: it reaches
/// whichever object holds the address.
inline constexpr ObjectId AnyObject = ~ObjectId(0);

/// Says which pointer parameter a pointer is based on. See Aliasing.h.
using Tag = uint16_t;
inline constexpr Tag NoTag = 0;
inline constexpr Tag UnknownTag = 1;

/// How far a value can be relied on. The marks spread through operations.
enum Mark : uint8_t {
  Poison = 1,
  /// The program could have chosen other bits: `freeze`, a NaN's payload, the
  /// address of an alloca.
  Chosen = 2,
  /// As Chosen, and it may also be undef or poison.
  Loose = 4,
  /// The machine does not know the bits, in the original or after a pass.
  Unknown = 8,
  /// Only of a byte in a run that chooses its input lazily: it is a copy of one
  /// that has not been chosen yet.
  Open = 16,
};

struct Scalar {
  llvm::APInt Bits;
  ObjectId Object = NoObject;
  Tag Basis = NoTag;
  uint8_t Marks = 0;

  bool poison() const { return Marks & Poison; }
  uint64_t address() const { return Bits.getZExtValue(); }

  static Scalar of(const Witness::Datum &D) {
    return {D.Bits, D.Object, NoTag, D.Poison ? uint8_t(Poison) : uint8_t(0)};
  }
  Witness::Datum datum() const { return {Bits, Object, poison()}; }
};

using Row = llvm::ArrayRef<Scalar>;
using MutableRow = llvm::MutableArrayRef<Scalar>;
using OwnedRow = llvm::SmallVector<Scalar, 1>;

/// Lane \p I, where a scalar stands for all lanes.
inline const Scalar &lane(Row R, size_t I) { return R[R.size() == 1 ? 0 : I]; }

} // namespace ptrfuzz::exec

#endif
