// Folds what tasks have left in a shared folder into its statistics and corpus.

#ifndef PTRFUZZ_FUZZ_CLUSTER_MERGE_H
#define PTRFUZZ_FUZZ_CLUSTER_MERGE_H

#include "store/SharedFolder.h"

namespace ptrfuzz {

struct MergeOptions {
  /// Tasks whose names start with one of these and a dash are over, whatever
  /// they last said.
  std::vector<std::string> Ended;
  /// Further batches wait for the next merge.
  uint64_t MaxPrograms = 100'000;
  unsigned Jobs = 1;
};

struct Merged {
  uint64_t Tasks = 0;
  /// Of those, the ones that did not live to say that they had ended.
  uint64_t Killed = 0;
  uint64_t Running = 0;
  uint64_t ProgramsJudged = 0;
  /// Corpus entries.
  uint64_t Offered = 0;
  uint64_t Added = 0;
  uint64_t BatchesLeft = 0;
};

/// Running tasks are left alone. Of the others' programs, the corpus gains
/// those that a minimization with \p Subjects keeps, and it loses none of its
/// own. A damaged file goes to \p OnBadInput and stays.
llvm::Expected<Merged>
mergeTasks(const SharedFolder &Shared, const Settings &Chosen,
           llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
           const MergeOptions &Options,
           llvm::function_ref<void(llvm::Error)> OnBadInput);

} // namespace ptrfuzz

#endif
