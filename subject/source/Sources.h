// Reads a file of IR, C or C++.

#ifndef PTRFUZZ_SUBJECT_SOURCE_SOURCES_H
#define PTRFUZZ_SUBJECT_SOURCE_SOURCES_H

#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

/// For C and C++, it is the IR before any pass, with source lines, ready for
/// stagePrograms. Errors start with \p Path.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadModule(const std::string &Path, const ClangOptions &Clang,
           unsigned MaxFileMegabytes, llvm::LLVMContext &Context);

} // namespace ptrfuzz

#endif
