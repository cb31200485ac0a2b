// Lists a folder, and writes a file whole or not at all.
//
// llvm::writeToOutput will not do: it takes each '%' in the path for a random
// digit of its draft's name, and it replaces the signal handlers.

#ifndef PTRFUZZ_SUPPORT_FILES_H
#define PTRFUZZ_SUPPORT_FILES_H

#include "llvm/Support/Error.h"

namespace ptrfuzz {

/// Success if \p EC is.
inline llvm::Error fileError(const llvm::Twine &Path, std::error_code EC) {
  return EC ? llvm::createFileError(Path, EC) : llvm::Error::success();
}

/// Sorted. A folder that cannot be read is empty.
std::vector<std::string> namesIn(llvm::StringRef Folder);

/// A path in \p Folder that nothing has.
std::string draftPath(llvm::StringRef Folder);

/// Writes a draft in \p Drafts, or else beside \p Path, and renames it.
llvm::Error replaceFile(const std::string &Path, llvm::StringRef Content,
                        llvm::StringRef Drafts = "");

} // namespace ptrfuzz

#endif
