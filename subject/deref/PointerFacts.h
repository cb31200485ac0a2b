// Writes what is known of a pointer at some place as markers, whether it comes
// from the linked LLVM or from the text of another.

#ifndef PTRFUZZ_SUBJECT_DEREF_POINTERFACTS_H
#define PTRFUZZ_SUBJECT_DEREF_POINTERFACTS_H

#include "subject/Subject.h"

namespace ptrfuzz {

struct PointerFacts {
  llvm::Value *Pointer;
  /// The instruction ahead of which they hold.
  llvm::Instruction *At;
  /// Whether that is where the pointer is made. Elsewhere the facts also rest
  /// on the conditions, assumptions and accesses that come before.
  bool AtDefinition = false;

  /// The bytes that can be loaded.
  uint64_t Extent = 0;
  /// The same, as isSafeToLoadUnconditionally() has it.
  uint64_t SafeExtent = 0;
  llvm::Align Alignment;
  bool NonNull = false;
  /// Bounds on the bytes that are left in its object.
  uint64_t Least = 0;
  uint64_t Most = UINT64_MAX;
  llvm::SmallVector<llvm::Value *, 2> Objects;
};

/// The pointers and places of \p F that are worth asking about, with no facts.
std::vector<PointerFacts> pointerQueries(llvm::Function &F);

/// Leaves out what is already said where a pointer is made.
void writePointerFacts(Answer &A, llvm::ArrayRef<PointerFacts> All);

} // namespace ptrfuzz

#endif
