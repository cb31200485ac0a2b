// Judges every function in a list of files, and survives whatever happens.
//
// One forked worker reads the files, runs the subjects and the oracle, and
// streams its results. If it dies, the next one goes on after the function that
// was at hand. The calling process never parses IR and never starts Z3, so it
// can always fork.

#ifndef PTRFUZZ_FUZZ_CHECKER_H
#define PTRFUZZ_FUZZ_CHECKER_H

#include "store/ProgramFile.h"
#include "store/Settings.h"
#include "subject/ClangOptions.h"

namespace ptrfuzz {

struct CheckRequest {
  std::vector<std::string> Files;
  /// If not empty, the one file is judged against this one.
  std::string After;
  /// For the files that are C or C++.
  ClangOptions Clang;
  /// With no subject named, a file's own markers or pairs are judged.
  Settings Chosen;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
  /// Do not judge, but give what the subject said under the key `module`.
  bool EmitClaims = false;
};

struct CheckListener {
  virtual ~CheckListener() = default;

  /// An object as `ptrfuzz check --json` prints it.
  virtual void onResult(const llvm::json::Object &Result) = 0;
  virtual void onBadInput(llvm::Error E) = 0;
};

/// What subjects print goes to \p Log. Fails only if no work can be done.
llvm::Error checkFiles(const CheckRequest &Request, CheckListener &Listener,
                       llvm::raw_ostream &Log);

} // namespace ptrfuzz

#endif
