// The words after `--`, for the commands that read C and C++.

#ifndef PTRFUZZ_CLI_COMPILERFLAGS_H
#define PTRFUZZ_CLI_COMPILERFLAGS_H

#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

/// Reads \p Flags and prints their warnings. Fails if there are some but none
/// of \p Files is C or C++, or if one is and there is no clang.
llvm::Expected<ClangOptions>
readCompilerFlags(const std::optional<std::vector<std::string>> &Flags,
                  llvm::ArrayRef<std::string> Files);

} // namespace ptrfuzz

#endif
