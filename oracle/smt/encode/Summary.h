// What a trial iteration has shown of a loop. Summary.cpp has the method.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_SUMMARY_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_SUMMARY_H

#include "oracle/smt/encode/Encoder.h"

namespace ptrfuzz::smt {

/// How one scalar of a header phi goes on. A part that is null is unknown.
struct Encoder::Recurrence {
  Term Step;
  /// The instruction that adds the step, if it takes the phi itself.
  const llvm::Operator *Increment = nullptr;
  llvm::SmallVector<Scalar, 2> Operands;
  bool KeepsPoison = false;
  bool KeepsObject = false;
};

struct Encoder::Summary {
  const llvm::Loop &L;
  const Edge &Entry;
  /// Tells this visit to the loop from others. Later variables may vary in it.
  unsigned Id;
  llvm::SmallVector<llvm::SmallVector<Recurrence, 1>, 2> Phis;
  llvm::SmallVector<std::pair<State::Slot, unsigned>> ChangingSlots;
  bool Writes = false;

  bool isInvariant(Term X) const {
    return !X.exists() || X->NewestVariable < Id;
  }
  bool isInvariant(const Provenance &X) const {
    return isInvariant(X.Low) && isInvariant(X.High) && isInvariant(X.Origin);
  }
  bool isInvariant(const Scalar &X) const {
    return isInvariant(X.Bits) && isInvariant(X.Poison) &&
           isInvariant(X.From) && isInvariant(X.Top);
  }
};

} // namespace ptrfuzz::smt

#endif
