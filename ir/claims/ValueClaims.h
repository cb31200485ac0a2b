// Claims about a value at the place where their marker stands: a condition on
// it, or what a pointer points to.

#ifndef PTRFUZZ_IR_CLAIMS_VALUECLAIMS_H
#define PTRFUZZ_IR_CLAIMS_VALUECLAIMS_H

#include "ir/Markers.h"
#include "llvm/ADT/MapVector.h"

namespace ptrfuzz {

namespace cause {
inline constexpr llvm::StringLiteral FalseFact = "false-fact";
inline constexpr llvm::StringLiteral NotDereferenceable = "not-dereferenceable";
inline constexpr llvm::StringLiteral SizeWrong = "size-wrong";
inline constexpr llvm::StringLiteral ObjectMissed = "object-missed";
inline constexpr llvm::StringLiteral CaptureMissed = "capture-missed";
} // namespace cause

struct ValueClaim {
  static bool isAbout(Marker Kind) {
    return Kind >= Marker::Holds && Kind <= Marker::Uncaptured;
  }

  llvm::StringRef cause() const;
  /// The marker's text, or else the marker itself.
  std::string text() const;

  Marker Kind;
  const llvm::CallBase *Call;
};

using ValueClaims = llvm::MapVector<const llvm::CallBase *, ValueClaim>;

/// The parts of a text such as "range of %x: [0,8)". Two builds that speak of
/// one thing agree up to the colon.
struct FactText {
  explicit FactText(llvm::StringRef Text);

  /// "range of %x"
  llvm::StringRef Question;
  /// "range". Empty if the text has another form.
  llvm::StringRef Kind;
  /// "%x"
  llvm::StringRef About;
  /// "[0,8)"
  llvm::StringRef Answer;
};

} // namespace ptrfuzz

#endif
