// The bugs that do not fail a run. docs/triage.md describes the format.

#ifndef PTRFUZZ_STORE_KNOWNBUGS_H
#define PTRFUZZ_STORE_KNOWNBUGS_H

#include "store/Bug.h"

namespace ptrfuzz {

struct KnownBugOptions {
  /// Lists of the user's own.
  std::vector<std::string> Files;
  bool WithoutShipped = false;

  /// They refer to this object.
  std::vector<Flag> flags();
  /// The arguments that set the same again, each in one word.
  std::vector<std::string> arguments() const;
};

class KnownBugs {
public:
  /// The error names the list that cannot be read.
  static llvm::Expected<KnownBugs> load(const KnownBugOptions &Options);

  /// The entry for \p Bug, if it covers the release in which that was found. So
  /// a bug that comes back after its fix is not known.
  const KnownBug *find(const Reduced &Bug) const {
    return find(Bug.Kind.text(), Bug.What.LLVMVersion);
  }
  const KnownBug *find(llvm::StringRef Signature,
                       llvm::StringRef Version) const;

  std::vector<KnownBug> Entries;
};

} // namespace ptrfuzz

#endif
