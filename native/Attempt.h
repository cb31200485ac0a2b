// Does one job in a child process, since it may end the process that does it.

#ifndef PTRFUZZ_NATIVE_ATTEMPT_H
#define PTRFUZZ_NATIVE_ATTEMPT_H

#include "native/Worker.h"

namespace ptrfuzz {

struct Attempt {
  /// Unset if the job did not return. End then says why.
  std::optional<llvm::json::Value> Result;
  Ending End;

  /// The first line that it printed.
  llvm::StringRef complaint() const {
    return llvm::StringRef(End.Output).split('\n').first.ltrim(": ");
  }
};

/// Fails only if no child can be started.
llvm::Expected<Attempt> attempt(llvm::function_ref<llvm::json::Value()> Job,
                                Limits Allowed = {});

} // namespace ptrfuzz

#endif
