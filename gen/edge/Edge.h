// Changes at the edge of a rewrite. A pass is wrong where it acts although one
// thing should have stopped it, so these add or remove one such thing.

#ifndef PTRFUZZ_GEN_EDGE_EDGE_H
#define PTRFUZZ_GEN_EDGE_EDGE_H

#include "gen/parts/Builder.h"

namespace ptrfuzz::gen {

/// Where a subject has acted, or might.
struct Site {
  /// Never a phi, a terminator or a landing pad.
  llvm::Instruction *At;
  /// Its address, or a related one. It has the builder's pointer type, and is
  /// available at the cursor.
  llvm::Value *Ptr;
};

/// Each works at the builder's cursor or on the site, keeps the function valid,
/// and returns false if it does not apply.
struct EdgeChange {
  llvm::StringRef Name;
  unsigned Weight;
  bool (*Apply)(Builder &, const Site &);
};

/// What should stop a rewrite, or change an answer.
llvm::ArrayRef<EdgeChange> allHazards();
/// What takes an obstacle to one away.
llvm::ArrayRef<EdgeChange> allEnablers();

#define HAZARD(Function, Weight) bool Function(Builder &B, const Site &S);
#include "gen/edge/Changes.def"

/// Makes the builder prefer \p At and what it has to do with, and moves the
/// cursor near it. \p Others are the other places where the subject has acted.
/// Nothing if the function has no pointer there.
std::optional<Site> focusOn(Builder &B, llvm::Instruction &At,
                            llvm::ArrayRef<llvm::Instruction *> Others);

/// Whether \p I can be a Site.
bool canBeSite(const llvm::Instruction &I);

/// Moves to a place that the cursor dominates, at times the end of the
/// function.
void moveLater(Builder &B);
/// The same, but in a loop an earlier place is a later one too.
void moveLaterInTime(Builder &B);

/// Emits \p Body at the cursor, or now and then on one path only.
void onSomePath(Builder &B, llvm::function_ref<void()> Body);

} // namespace ptrfuzz::gen

#endif
