// Brings anyone's IR into a corpus.

#ifndef PTRFUZZ_FUZZ_SEEDS_H
#define PTRFUZZ_FUZZ_SEEDS_H

#include "store/WorkFolder.h"

namespace ptrfuzz {

/// Adds each function in \p Paths, which are files or folders, as a program of
/// its own, and returns their number. What cannot be used goes to \p
/// OnBadInput.
llvm::Expected<uint64_t>
addSeeds(const WorkFolder &Work, llvm::ArrayRef<std::string> Paths,
         unsigned MaxFileMegabytes,
         llvm::function_ref<void(llvm::Error)> OnBadInput);

} // namespace ptrfuzz

#endif
