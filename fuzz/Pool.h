// Decides which programs belong in the corpus.
//
// Each feature has one owner: the first entry that showed it. A program joins
// if it has a feature without an owner, or if it is smaller than an entry and
// has all that this owns, which it then replaces. So no feature is lost, and
// there are never more entries than features.

#ifndef PTRFUZZ_FUZZ_POOL_H
#define PTRFUZZ_FUZZ_POOL_H

#include "llvm/ADT/ArrayRef.h"

#include <map>
#include <string>
#include <vector>

namespace ptrfuzz {

class Pool {
public:
  /// Features are told apart modulo this, as libFuzzer's counters do.
  static constexpr size_t Slots = 1 << 16;

  struct Entry {
    std::string Name;
    size_t Bytes = 0;
    /// Only what this worker made is replaced. Any other entry may matter to a
    /// user, or to a campaign on other subjects.
    bool Replaceable = false;
  };

  struct Change {
    bool Joined = false;
    /// The names of the entries that are now needless.
    std::vector<std::string> Replaced;
  };

  Change offer(Entry New, llvm::ArrayRef<uint64_t> Features);

private:
  struct Member {
    Entry What;
    unsigned Owned = 0;
  };

  /// By the order of joining, from 1.
  std::map<uint32_t, Member> Members;
  uint32_t Joined = 0;
  /// 0 for none.
  std::vector<uint32_t> Owners = std::vector<uint32_t>(Slots);
};

} // namespace ptrfuzz

#endif
