// Shrinks a corpus to few and small programs that keep all its features.

#ifndef PTRFUZZ_FUZZ_CORPUS_MINIMIZE_H
#define PTRFUZZ_FUZZ_CORPUS_MINIMIZE_H

#include "engine/Settings.h"
#include "store/WorkFolder.h"

namespace ptrfuzz {

struct Covering {
  uint64_t Bytes = 0;
  std::vector<uint64_t> Features;

  auto fields() { return std::tie(Bytes, Features); }
};

/// The positions of a subset with all the features, none of which can be
/// spared. It is built greedily: most new features first, and of those the
/// smallest.
std::vector<size_t> chooseCover(llvm::ArrayRef<Covering> Programs);

struct MinimizeOptions {
  unsigned Jobs = 1;
  /// Spare the imported programs that no campaign has judged yet.
  bool KeepUnjudged = false;
  /// As for listProgramFiles().
  llvm::function_ref<void(llvm::StringRef)> OnLeftOut = nullptr;
};

struct Minimized {
  uint64_t Before = 0;
  uint64_t Removed = 0;
  uint64_t Features = 0;
};

/// Removes nothing until every entry has been through \p Subjects. One that is
/// damaged or deadly goes to \p OnBadInput and stays.
llvm::Expected<Minimized>
minimizeCorpus(WorkFolder &Work, const Settings &Chosen,
               llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
               MinimizeOptions Options,
               llvm::function_ref<void(llvm::Error)> OnBadInput);

} // namespace ptrfuzz

#endif
