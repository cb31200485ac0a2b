// Brings anyone's IR, C or C++ into a corpus.

#ifndef PTRFUZZ_FUZZ_CORPUS_SEEDS_H
#define PTRFUZZ_FUZZ_CORPUS_SEEDS_H

#include "engine/Settings.h"
#include "store/WorkFolder.h"
#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

/// The path that stands for corpus/, which is built into ptrfuzz.
inline constexpr llvm::StringLiteral BuiltinSeeds = ":builtin";

/// What the flags of `opt` can say about a module's target. Each may be empty.
struct TargetOverride {
  std::string Triple, Layout, CPU, Features;

  bool operator==(const TargetOverride &) const = default;
};

struct SeedRequest {
  /// As listSeedFiles() gives them. Some may be compilation databases.
  std::vector<std::string> Files;
  unsigned MaxFileMegabytes = 0;
  ClangOptions Clang;
  /// A source function is taken in each form in which one of these meets it.
  llvm::ArrayRef<std::unique_ptr<Subject>> Subjects;
  Limits Allowed;
  /// Whether one that the corpus has already is to be judged again.
  bool Again = false;
  TargetOverride Target;
  unsigned Jobs = 1;
  std::function<void(llvm::StringRef)> OnLeftOut;
};

struct SeedCounts {
  uint64_t Added = 0;
  /// Those that the corpus had already.
  uint64_t Known = 0;
};

/// The files in \p Paths, as listProgramFiles() finds them. BuiltinSeeds stays.
std::vector<std::string>
listSeedFiles(llvm::ArrayRef<std::string> Paths,
              llvm::function_ref<void(llvm::Error)> OnBadInput,
              llvm::function_ref<void(llvm::StringRef)> OnLeftOut);

/// Adds each function as a program of its own, which a campaign will judge.
/// What cannot be used goes to \p OnBadInput.
llvm::Expected<SeedCounts>
addSeeds(const WorkFolder &Work, const SeedRequest &Request,
         llvm::function_ref<void(llvm::Error)> OnBadInput);

} // namespace ptrfuzz

#endif
