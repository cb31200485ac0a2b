// What `opt` prints, as a lit test sees it.

#ifndef PTRFUZZ_SUBJECT_OPT_PRINTEDLINES_H
#define PTRFUZZ_SUBJECT_OPT_PRINTEDLINES_H

#include "subject/Analysis.h"

namespace ptrfuzz {

/// Stands in Reproduction::Wrong for an address in the tool's own memory.
inline constexpr llvm::StringLiteral HostAddress = "0xADDRESS";

/// The lines of \p Text, with single blanks and without what differs from run
/// to run. The Normalizer of a report's scripts does the same.
Lines normalize(llvm::StringRef Text);

/// Whether such a line is \p I, with any metadata and attributes.
bool spells(llvm::StringRef Text, const llvm::Instruction &I);

} // namespace ptrfuzz

#endif
