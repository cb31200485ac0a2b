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
      std::erase(ByShape[Old.What.Origin], Id);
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
  ByShape[New.Origin].push_back(Joined);
  Members[Joined] = {std::move(New), Owned};
  return Result;
}

std::string Pool::pick(const Shape *Origin, Random &Rng) const {
  auto Ids = ByShape.find(Origin);
  if (Ids == ByShape.end() || Ids->second.empty())
    return "";
  return Members.at(Rng.pick(Ids->second)).What.Name;
}

} // namespace ptrfuzz
