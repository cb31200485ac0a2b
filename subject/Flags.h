// Sets the command-line options of the linked LLVM.

#ifndef PTRFUZZ_SUBJECT_FLAGS_H
#define PTRFUZZ_SUBJECT_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

/// Each is `-NAME` or `-NAME=VALUE`, and lasts as long as the process. Errors
/// start with \p Origin, the option by which the user gave them.
llvm::Error setFlags(llvm::ArrayRef<std::string> Flags, llvm::StringRef Origin);

} // namespace ptrfuzz

#endif
