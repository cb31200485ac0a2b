// The corpus of a work folder, as one worker of a campaign sees it.
//
// A program joins if it is the first to have a feature, so there are never more
// entries than features. The workers share a table in memory, which has the
// features that were seen and the entries that were run for theirs. So each
// entry is run once in a campaign, however many workers come and go.

#ifndef PTRFUZZ_FUZZ_CORPUS_INPUTCORPUS_H
#define PTRFUZZ_FUZZ_CORPUS_INPUTCORPUS_H

#include "fuzz/Harness.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <deque>

namespace ptrfuzz {

class InputCorpus {
public:
  /// A descriptor of a new table, which workers inherit.
  static llvm::Expected<int> createTable();

  static llvm::Expected<InputCorpus> open(WorkFolder &Work, int Table);

  /// For Harness::KnownFeatures.
  llvm::MutableArrayRef<uint8_t> features() const {
    return bytes().take_front(FeatureSlots);
  }

  /// Looks for the entries that others have added.
  void refresh();

  struct Entry {
    std::string Text;
    /// Whether it was yet to be judged when it was found.
    bool IsSeed;
  };

  /// A seed, or an entry that no worker has run.
  std::optional<Entry> nextUnrun();

  llvm::Error add(const std::string &Text);

  /// The text of a random entry that descends from no shape. It is
  /// empty if there is none.
  std::string pickForeign(Random &Rng) const;

  size_t size() const { return Met.size(); }

private:
  enum State : uint8_t { Unrun, Generated, Foreign };

  InputCorpus(WorkFolder &Work, llvm::sys::fs::mapped_file_region Table)
      : Work(Work), Table(std::move(Table)) {}

  llvm::MutableArrayRef<uint8_t> bytes() const {
    return {reinterpret_cast<uint8_t *>(Table.data()), Table.size()};
  }
  /// Sets the state of an entry, lists it, and returns the state that it had.
  uint8_t claim(const std::string &Name, llvm::StringRef Text);
  uint8_t &stateOf(llvm::StringRef Name) const;

  WorkFolder &Work;
  llvm::sys::fs::mapped_file_region Table;
  llvm::StringSet<> Met;
  /// Names, and whether each is a seed.
  std::deque<std::pair<std::string, bool>> Waiting;
  std::vector<std::string> ForeignNames;
};

} // namespace ptrfuzz

#endif
