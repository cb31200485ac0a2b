// The failures that do not fail a run. docs/triage.md has the rules, and the
// format of a list.

#ifndef PTRFUZZ_STORE_KNOWNBUGS_H
#define PTRFUZZ_STORE_KNOWNBUGS_H

#include "engine/Reference.h"
#include "store/Bug.h"

namespace ptrfuzz {

struct KnownBugOptions {
  /// Lists of the user's own.
  std::vector<std::string> Files;
  /// Whether stock LLVM's bugs fail a run too.
  bool WithoutShipped = false;
  /// It only keeps a work folder's own lists from being used.
  bool WithShipped = false;
  /// An `opt` whose own failures are old.
  std::string Baseline;

  /// They refer to this object.
  std::vector<Flag> flags();
  /// The arguments that set the same again, each in one word.
  std::vector<std::string> arguments() const;

  bool choosesLists() const {
    return !Files.empty() || WithoutShipped || WithShipped;
  }
  /// A finding keeps the baseline of its run, unless another is given.
  ReferenceOptions referenceFor(const Record &R = {}) const {
    return {Baseline.empty() ? R.Baseline : Baseline, !WithoutShipped};
  }
};

class KnownBugs {
public:
  /// The error names the list that cannot be read.
  static llvm::Expected<KnownBugs> load(const KnownBugOptions &Options);

  /// The list that ships.
  static llvm::ArrayRef<KnownBug> shipped();

  /// The entries that may excuse \p R. Those that ship speak of stock LLVM
  /// only, and yield to a baseline. An entry must cover the release of \p R, so
  /// a bug that comes back after its fix is not known.
  std::vector<const KnownBug *> inForce(const Record &R) const;

  /// The entry in force that lists \p Signature, or null.
  const KnownBug *find(llvm::StringRef Signature, const Record &R) const;

  /// Whether a reference has \p Bug too, or a list has its signature.
  bool excuses(const Reduced &Bug) const {
    return !Bug.OldIn.empty() || find(Bug.Signature.text(), Bug.What);
  }

  /// Sets Known and Nearest.
  void classify(Bug &B) const;

  KnownBugOptions Options;

private:
  std::vector<KnownBug> Own;
};

} // namespace ptrfuzz

#endif
