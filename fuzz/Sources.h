// Reads C and C++ as IR.

#ifndef PTRFUZZ_FUZZ_SOURCES_H
#define PTRFUZZ_FUZZ_SOURCES_H

#include "subject/ClangOptions.h"

namespace ptrfuzz {

/// The IR of a source file before any pass, with source lines, ready for
/// stagePrograms. Errors start with \p Path.
llvm::Expected<std::unique_ptr<llvm::Module>>
compileSource(const std::string &Path, const ClangOptions &Clang,
              unsigned MaxFileMegabytes, llvm::LLVMContext &Context);

} // namespace ptrfuzz

#endif
