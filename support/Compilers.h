// The programs that make IR out of C, and C out of nothing: clang and Csmith.

#ifndef PTRFUZZ_SUPPORT_COMPILERS_H
#define PTRFUZZ_SUPPORT_COMPILERS_H

#include "support/Run.h"

namespace ptrfuzz {

/// Whether \p Path is named as C or C++, be it a header or not.
bool isSourceFile(llvm::StringRef Path);
bool isHeaderFile(llvm::StringRef Path);

/// The clang of the LLVM release that ptrfuzz is linked with.
llvm::Expected<std::string> findClang();

/// Also checks for the clang that its programs need.
llvm::Expected<std::string> findCsmith();

/// The bitcode that clang's front end hands to the optimizer, with the names of
/// values. The error quotes clang's.
llvm::Expected<std::string> compileToIR(llvm::StringRef Path,
                                        llvm::ArrayRef<std::string> Flags,
                                        Limits Allowed = {});

/// The arguments that clang's driver makes of \p Flags for its compiler proper,
/// in which each option has one spelling.
llvm::Expected<std::vector<std::string>>
compilerArguments(llvm::ArrayRef<std::string> Flags);

struct CsmithRequest {
  uint32_t Seed = 0;
  std::vector<std::string> Flags;
  /// The text of a --probability-configuration, if any.
  llvm::StringRef Probabilities;
  /// Source that is put after the program.
  llvm::StringRef Epilogue;
  std::vector<std::string> ClangFlags;
};

/// Writes one Csmith program into \p Folder. Returns clang's arguments for it,
/// the file last.
llvm::Expected<std::vector<std::string>>
writeCsmith(const CsmithRequest &Request, const ScratchFolder &Folder);

/// One Csmith program, as compileToIR gives it.
llvm::Expected<std::string> compileCsmith(const CsmithRequest &Request);

} // namespace ptrfuzz

#endif
