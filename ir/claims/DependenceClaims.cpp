#include "ir/claims/DependenceClaims.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

StringRef DependenceClaim::cause() const {
  return Kind == Marker::Disjoint    ? cause::DependenceMissed
         : Kind == Marker::Direction ? cause::DirectionWrong
                                     : cause::DistanceWrong;
}

std::string DependenceClaim::answer() const {
  static constexpr StringLiteral Spellings[] = {
      "none", "<", "=", "<=", ">", "<>", ">=", "*"};
  if (Kind == Marker::Disjoint)
    return "none";
  std::vector<std::string> Levels;
  for (const unsigned Set : Directions)
    Levels.push_back(Spellings[Set].str());
  if (Kind == Marker::Distance)
    Levels.back() = textOf(*Call).empty()
                        ? nameOf(*Call->getArgOperand(DistanceOperand))
                        : textOf(*Call).str();
  return "[" + join(Levels, " ") + "]";
}

std::string DependenceClaim::text() const {
  return "the dependence from " + quote(*Source) + " to " +
         (Source == Sink ? "itself" : quote(*Sink)) + " is " + answer();
}

Error DependenceClaims::add(Marker Kind, const CallBase &Call,
                            const AliasClaims &Named, const LoopInfo &LI) {
  if (LI.getLoopFor(Call.getParent()))
    return badMarker(Call, "it stands in a loop");
  if (ByNumber.empty())
    for (const auto [Site, Access] : Named.Announced)
      if (Site->getFunction() == Call.getFunction() &&
          isa<LoadInst, StoreInst>(Access) && isUInt<63>(numberOf(*Site, 0)))
        ByNumber[numberOf(*Site, 0)] = Access;

  const bool IsList = Kind == Marker::Disjoint;
  SmallVector<const Instruction *> Accesses;
  size_t Depth = SIZE_MAX;
  for (const unsigned I : IsList ? seq(Call.arg_size()) : seq(1U, 3U)) {
    const uint64_t Number = numberOf(Call, I);
    if (!isUInt<63>(Number) || !ByNumber.contains(Number))
      return badMarker(Call,
                       "its function has no load or store with the site " +
                           Twine(Number));
    Accesses.push_back(ByNumber[Number]);
    auto &Nest = Sites[Accesses.back()].Nest;
    if (Nest.empty())
      for (const Loop *L = LI.getLoopFor(Accesses.back()->getParent()); L;
           L = L->getParentLoop())
        Nest.insert(Nest.begin(), L);
    Depth = std::min(Depth, Nest.size());
  }

  const uint64_t Levels = IsList                     ? 0
                          : Kind == Marker::Distance ? numberOf(Call, 3)
                                                     : Call.arg_size() - 3;
  if (!IsList && (Levels == 0 || Levels > Depth))
    return badMarker(Call, "its sites lie in no loop of that depth");
  SmallVector<unsigned, 3> Directions(Levels, direction::Any);
  for (size_t I = 0; Kind == Marker::Direction && I < Levels; ++I) {
    if (numberOf(Call, 3 + I) > direction::Any)
      return badMarker(Call, "directions are a sum of 1, 2 and 4");
    Directions[I] = numberOf(Call, 3 + I);
  }
  for (const Instruction *Sink : drop_begin(Accesses)) {
    Sites[Accesses[0]].Pairs.push_back(Pairs.size());
    if (Sink != Accesses[0])
      Sites[Sink].Pairs.push_back(Pairs.size());
    Pairs.push_back({Kind, &Call, Accesses[0], Sink, Directions});
  }
  return Error::success();
}

} // namespace ptrfuzz
