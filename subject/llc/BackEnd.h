// `llc -O2` as a subject. Its claim is that its code does what the IR says.

#ifndef PTRFUZZ_SUBJECT_LLC_BACKEND_H
#define PTRFUZZ_SUBJECT_LLC_BACKEND_H

#include "subject/Subject.h"

namespace ptrfuzz {

/// \p Options name one triple.
llvm::Expected<std::unique_ptr<Subject>>
createBackEnd(const SubjectOptions &Options);

} // namespace ptrfuzz

#endif
