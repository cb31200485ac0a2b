// Tells where in a program a subject has acted.

#ifndef PTRFUZZ_SUBJECT_FOOTPRINT_H
#define PTRFUZZ_SUBJECT_FOOTPRINT_H

#include "subject/Subject.h"

namespace ptrfuzz {

/// The instructions of \p Original that \p A has removed, moved, copied or made
/// a claim about. If any of them touches memory, only those that do.
///
/// It goes by names, which survive the way through an `opt`. Of instructions
/// that it cannot tell apart, it gives all.
std::vector<const llvm::Instruction *>
footprintOf(const llvm::Function &Original, const Answer &A);

/// Where and how two builds differ on a program.
struct Difference {
  /// The instructions of the original that they treat differently.
  std::vector<const llvm::Instruction *> Sites;
  /// A hash that differences of one kind mostly share.
  uint64_t Kind = 0;
};

Difference differenceOf(const llvm::Function &Original, const Answer &One,
                        const Answer &Other);

} // namespace ptrfuzz

#endif
