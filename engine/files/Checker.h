// Judges every function in a list of files, for `check`.

#ifndef PTRFUZZ_ENGINE_FILES_CHECKER_H
#define PTRFUZZ_ENGINE_FILES_CHECKER_H

#include "engine/files/FileRunner.h"

namespace ptrfuzz {

/// With no subject named, a file's own markers or pairs are judged.
struct CheckRequest : FileRequest {
  /// If not empty, the one file is judged against this one.
  std::string After;
  /// If not empty, only the functions whose name has a match of it are judged.
  std::string Function;
  /// Do not judge, but give what the subject said under the key `module`.
  bool EmitClaims = false;
};

/// What subjects print goes to \p Log. Fails only if no work can be done.
llvm::Error checkFiles(const CheckRequest &Request, CheckListener &Listener,
                       llvm::raw_ostream &Log);

} // namespace ptrfuzz

#endif
