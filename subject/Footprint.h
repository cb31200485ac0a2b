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

} // namespace ptrfuzz

#endif
