// What the flags for clang ask of the optimizer.
//
// clang runs only its front end for ptrfuzz, so the rest has to be carried over
// to the default pipeline and to the subjects. clang's driver reads the flags,
// so every spelling that it knows will do.

#ifndef PTRFUZZ_SUBJECT_SOURCE_CLANGOPTIONS_H
#define PTRFUZZ_SUBJECT_SOURCE_CLANGOPTIONS_H

#include "subject/Subject.h"

namespace ptrfuzz {

struct ClangOptions {
  static llvm::Expected<ClangOptions> read(llvm::ArrayRef<std::string> Flags);

  /// These, but for a file that has flags of its own. Errors start with \p
  /// Path.
  llvm::Expected<ClangOptions> forFile(const std::string &Path) const;

  /// Sets the flags in the linked LLVM, which prepares the programs, and adds
  /// them to \p Subjects if those are other programs. Fails if a subject cannot
  /// follow one of them.
  llvm::Error applyTo(SubjectOptions &Subjects) const;

  /// Fails if a flag is meant for passes, of which none will run.
  llvm::Error checkWithoutPasses() const;

  /// As they were given.
  std::vector<std::string> Given;
  /// For the files of a compilation database. They go ahead of those.
  std::map<std::string, std::vector<std::string>> OwnFlags;
  /// For the front end. They have a level above -O0.
  std::vector<std::string> Flags = {"-O2"};
  /// "O1" to "O3", "Os" or "Oz".
  std::string Level = "O2";
  bool LevelIsGiven = false;
  bool Unroll = true;
  bool Vectorize = true;
  bool VectorizeSLP = true;
  bool Interchange = false;
  bool Fuse = false;
  bool MergeFunctions = false;
  /// The values of -mllvm.
  std::vector<std::string> LLVMFlags;
  /// A sentence for each flag that has less effect than it has in clang.
  std::vector<std::string> Warnings;
};

} // namespace ptrfuzz

#endif
