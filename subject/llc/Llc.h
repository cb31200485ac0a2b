// The `llc` under test.

#ifndef PTRFUZZ_SUBJECT_LLC_LLC_H
#define PTRFUZZ_SUBJECT_LLC_LLC_H

#include "replay/Platform.h"
#include "subject/Subject.h"

namespace ptrfuzz {

class Llc {
public:
  /// For the one triple of \p Options: the linked release's, or the one beside
  /// their `opt`. Fails unless its code can be linked and run here.
  static llvm::Expected<Llc> find(const SubjectOptions &Options);

  /// Moves \p M to the target, and drops what the release does not know.
  Dropped adapt(llvm::Module &M) const;

  /// Fails unless it compiles an empty module.
  llvm::Error check() const;
  /// \p Source to STEM.o.
  replay::Step compile(llvm::StringRef Source, llvm::StringRef Stem) const;

  const replay::Platform *Target = nullptr;
  unsigned Release = 0;

  bool hasFlags() const { return !Flags.empty(); }

private:
  /// Empty for the linked release's.
  std::string Path;
  std::vector<std::string> Flags;
};

} // namespace ptrfuzz

#endif
