// The `@ptrfuzz.*` calls in which claims are written. docs/claims.md has their
// meaning; this is their spelling.

#ifndef PTRFUZZ_IR_MARKERS_H
#define PTRFUZZ_IR_MARKERS_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace ptrfuzz {

enum class Marker : uint8_t {
  // In the block ahead of a loop.
  Given,
  Range,
  Check,
  Difference,
  Independent,
  Hint,
  // Ahead of an access in that loop.
  Within,
  Exempt,
  // About values, where they stand.
  Holds,
  Dereferenceable,
  Size,
  Based,
  Uncaptured,
  // About any two executions of two sites.
  Disjoint,
  Direction,
  Distance,
  // About what pointers point to, in any function.
  Closed,
  Object,
  PointsTo,
  Callee,
  // Ahead of any access or call, and anywhere.
  Site,
  Point,
  // About sites and points. Where these stand does not matter.
  NoAlias,
  MustAlias,
  PartialAlias,
  NoMod,
  NoRef,
  Clobber,
};

bool isMarkerCall(const llvm::Instruction &I);

bool isMarker(const llvm::Instruction &I, llvm::ArrayRef<Marker> Kinds);
/// The calls of that marker in all of \p M.
std::vector<const llvm::CallBase *> markersIn(const llvm::Module &M,
                                              Marker Kind);
/// Whether \p I is a marker, or has a name that starts as those of markers do.
/// Such values only put a question to an `opt`.
bool isProbe(const llvm::Instruction &I);
/// Probes go with the markers of their block.
void removeMarkers(llvm::Module &M);

/// Which marker \p Call is. Fails if its name or its operands are wrong.
llvm::Expected<Marker> parseMarker(const llvm::CallBase &Call);

/// \p Text is the claim in the subject's own terms, for findings to quote.
void emitMarker(llvm::IRBuilderBase &Builder, Marker Kind,
                llvm::ArrayRef<llvm::Value *> Operands,
                llvm::StringRef Text = "");

/// The address of \p Pointer, for a claim. Unlike a cast of the program's own,
/// it does not capture the pointer.
llvm::Value *emitAddress(llvm::IRBuilderBase &Builder, llvm::Value *Pointer,
                         llvm::Type *Integer);
bool isAddressForClaim(const llvm::Value &V);

llvm::StringRef textOf(const llvm::CallBase &Marker);
void setText(llvm::Instruction &Marker, llvm::StringRef Text);

/// An operand that parseMarker has found to be a constant.
uint64_t numberOf(const llvm::CallBase &Marker, unsigned Index);

/// An error about \p Marker that quotes it.
llvm::Error badMarker(const llvm::CallBase &Marker, const llvm::Twine &Problem);

} // namespace ptrfuzz

#endif
