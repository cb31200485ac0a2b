#include "oracle/smt/encode/Trace.h"

using namespace llvm;

namespace ptrfuzz::smt {

Term State::get(Terms &T, Kind What, unsigned Index) const {
  if (auto Known = Slots.find({What, Index}); Known != Slots.end())
    return Known->second;
  bool Counts = is_contained(
      {Kind::Calls, Kind::Volatiles, Kind::Births, Kind::Epoch}, What);
  return T.constant(Counts ? 32 : 1, 0);
}

Escapes State::escapes() const {
  Escapes All;
  for (const auto &[Key, Has] : Slots)
    if (Key.first == Kind::Escaped && !Has.isZero())
      All.emplace_back(Key.second, Has);
  return All;
}

State State::orElse(Heap &H, Term Condition, const State &Other) const {
  State Result{H.merge(Condition, Memory, Other.Memory)};
  Terms &T = *Condition->Owner;
  for (const State *Side : {this, &Other})
    for (auto [What, Index] : make_first_range(Side->Slots))
      Result.Slots[{What, Index}] =
          ite(Condition, get(T, What, Index), Other.get(T, What, Index));
  return Result;
}

} // namespace ptrfuzz::smt
