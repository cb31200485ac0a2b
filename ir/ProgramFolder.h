// Finds the programs in a folder, and accounts for everything else in it.

#ifndef PTRFUZZ_IR_PROGRAMFOLDER_H
#define PTRFUZZ_IR_PROGRAMFOLDER_H

#include "llvm/Support/Error.h"

namespace ptrfuzz {

/// \p Path itself, or for a folder the programs anywhere below it, sorted:
/// .ll and .bc files, files named by a SHA-1 as libFuzzer names them, and if
/// \p WithSources those of C and C++ but for headers. Symbolic links are
/// followed, and each folder is searched once.
///
/// \p OnError hears of a folder that has no program, and of a folder or program
/// that cannot be reached. \p OnLeftOut gets a sentence for each kind of thing
/// that is passed over.
std::vector<std::string>
listProgramFiles(const std::string &Path,
                 llvm::function_ref<void(llvm::Error)> OnError,
                 llvm::function_ref<void(llvm::StringRef)> OnLeftOut = nullptr,
                 bool WithSources = true);

} // namespace ptrfuzz

#endif
