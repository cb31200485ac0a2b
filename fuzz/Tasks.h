// Decides what there is to judge in a module.

#ifndef PTRFUZZ_FUZZ_TASKS_H
#define PTRFUZZ_FUZZ_TASKS_H

#include "subject/Subject.h"

namespace ptrfuzz {

/// A function and a subject, a pair of functions, or a function with markers.
struct Task {
  const llvm::Function *Program = nullptr;
  Subject *Under = nullptr;
  const llvm::Function *After = nullptr;

  /// The subject's name, "pair" or "markers".
  std::string subjectName() const;
};

/// Each subject on each function.
std::vector<Task> subjectTasks(const llvm::Module &M,
                               llvm::ArrayRef<std::unique_ptr<Subject>> All);

/// What \p M claims by itself: with markers, or with functions @srcX and @tgtX.
std::vector<Task> ownTasks(const llvm::Module &M);

/// Pairs functions by name, or two lone functions whatever their names. A
/// function with no counterpart goes to \p OnMissing, unless it is one that a
/// pass may delete.
std::vector<Task>
pairTasks(const llvm::Module &Before, const llvm::Module &After,
          llvm::function_ref<void(const llvm::Function &)> OnMissing);

} // namespace ptrfuzz

#endif
