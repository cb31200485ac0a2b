// Does many small jobs in a child process, so that a deadly one costs only
// itself.

#ifndef PTRFUZZ_NATIVE_CHORES_H
#define PTRFUZZ_NATIVE_CHORES_H

#include "native/Worker.h"

namespace ptrfuzz {

struct Chores {
  size_t Count = 0;
  /// For one job.
  Limits Allowed;
  /// Runs in the child.
  llvm::function_ref<llvm::json::Value(size_t)> Do;
  /// One of these runs here for each job. With one child, that is in order.
  llvm::function_ref<void(size_t, const llvm::json::Value &)> OnResult;
  llvm::function_ref<void(size_t, const Ending &)> OnDeath;

  /// The children that work at one time.
  unsigned Children = 1;
  /// Whether each job gets a new child, which no earlier one has changed.
  bool Apart = false;

  /// Fails only if no child can be started.
  llvm::Error run() const;
};

} // namespace ptrfuzz

#endif
