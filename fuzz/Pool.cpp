#include "fuzz/Pool.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {

Pool::Change Pool::offer(Entry New, ArrayRef<uint64_t> Features) {
  std::set<size_t> Shown;
  std::map<uint32_t, unsigned> ByOwner;
  for (uint64_t Feature : Features)
    if (Shown.insert(Feature % Slots).second)
      ++ByOwner[Owners[Feature % Slots]];

  Change Result;
  unsigned Owned = 0;
  for (auto [Id, Count] : ByOwner) {
    if (Id) {
      Member &Old = Members.at(Id);
      if (!New.Replaceable || !Old.What.Replaceable || Count < Old.Owned ||
          Old.What.Bytes <= New.Bytes)
        continue;
      Result.Replaced.push_back(std::move(Old.What.Name));
      Members.erase(Id);
    }
    Owned += Count;
  }
  Result.Joined = Owned > 0;
  if (!Result.Joined)
    return Result;
  ++Joined;
  for (size_t Slot : Shown)
    if (!Members.contains(Owners[Slot]))
      Owners[Slot] = Joined;
  Members[Joined] = {std::move(New), Owned};
  return Result;
}

} // namespace ptrfuzz
