// One bug has several causes in the oracle's terms, depending on the witness
// and on what is done with a wrong value. A symptom is a family of those.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_SYMPTOM_H
#define PTRFUZZ_TRIAGE_IDENTIFY_SYMPTOM_H

#include "llvm/ADT/StringRef.h"

namespace ptrfuzz {

/// A cause that has no relatives is its own symptom.
llvm::StringRef symptomOf(llvm::StringRef Cause);

} // namespace ptrfuzz

#endif
