// Reads a compile_commands.json, as CMake, Meson and Bear write it.

#ifndef PTRFUZZ_SUBJECT_SOURCE_DATABASE_H
#define PTRFUZZ_SUBJECT_SOURCE_DATABASE_H

#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

bool isDatabase(llvm::StringRef Path);

/// \p Files, with its C and C++ files in place of each database. Their flags go
/// into \p Clang. \p OnLeftOut hears of the entries that are passed over.
std::vector<std::string>
expandDatabases(llvm::ArrayRef<std::string> Files, ClangOptions &Clang,
                llvm::function_ref<void(llvm::Error)> OnError,
                llvm::function_ref<void(llvm::StringRef)> OnLeftOut);

} // namespace ptrfuzz

#endif
