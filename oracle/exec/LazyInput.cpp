// Lets a growing run choose each input at the moment that it is first used,
// when its type is known.
//
// A byte is open while nothing has looked at it: it lies in an input, or in a
// local that an opaque call may have filled. A copy of an open byte is open too
// and remembers where it came from, so the choice is made for that place.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

std::optional<Origin> Machine::originOf(ObjectId Id, uint64_t Address) const {
  if (!Mem.untouched(Address))
    return Mem.get(Id, Address).Marks & Open
               ? std::optional(OpenCopies.at(Address))
               : std::nullopt;
  if (Mem[Id].Initially == Object::Fill::Background && !Mem[Id].Local)
    return Origin{Id, Address};
  if (const auto Filler = Fillers.find(Id); Filler != Fillers.end())
    return Origin{Id, Address, Filler->second};
  return std::nullopt;
}

Byte Machine::copied(ObjectId Id, uint64_t From, uint64_t To) {
  Byte B = Mem.get(Id, From);
  if (const std::optional<Origin> Source =
          Options.Lazy ? originOf(Id, From) : std::nullopt) {
    OpenCopies[To] = *Source;
    B.Marks = Open;
  }
  return B;
}

void Machine::choose(const Origin &At, unsigned Bytes, Type *Leaf) {
  const bool IsPointer = Leaf && Leaf->isPointerTy();
  const Witness::Datum Value =
      IsPointer
          ? newPointer(Leaf).datum()
          : Witness::Datum{APInt(
                8 * Bytes, Options.Growing->choose(At, *where(), 8 * Bytes))};
  Options.Growing->addCell({At.Address, Value}, At.Writer);
  for (unsigned I = 0; I < Bytes; ++I)
    Settled[{At.Address + I, At.Writer}] = {
        .Bits = uint8_t(Value.Bits.extractBitsAsZExtValue(
            8, 8 * (DL.isBigEndian() ? Bytes - 1 - I : I))),
        .Position = uint8_t(Value.Object == NoObject ? 0 : I),
        .Width = uint16_t(Value.Object == NoObject ? 0 : 8 * Bytes),
        .Object = Value.Object};
}

void Machine::settle(ObjectId Id, uint64_t Address, unsigned Bytes,
                     Type *Leaf) {
  if (!Options.Lazy || Id == NoObject)
    return;
  // An array may be long. Past so many choices, it holds the background.
  if (!Options.Growing->choosesMore() && !(Leaf && Leaf->isPointerTy()) &&
      Mem.untouched(Address) && !Mem[Id].Local &&
      !Settled.contains({Address, 0}))
    return;
  SmallVector<std::optional<Origin>, 8> Origins;
  for (unsigned I = 0; I < Bytes; ++I)
    Origins.push_back(originOf(Id, Address + I));
  auto IsOpen = [&](const std::optional<Origin> &At) {
    return At && !Settled.contains({At->Address, At->Writer});
  };
  if (Bytes <= 8 && all_of(enumerate(Origins), [&](const auto &Each) {
        return IsOpen(Each.value()) &&
               Each.value()->Address == Origins[0]->Address + Each.index() &&
               Each.value()->Writer == Origins[0]->Writer;
      }))
    choose(*Origins[0], Bytes, Leaf);
  for (const auto [I, At] : enumerate(Origins)) {
    if (!At)
      continue;
    const Byte Old = Mem.get(Id, Address + I);
    if (IsOpen(At))
      choose(*At, 1, nullptr);
    Byte New = Settled.at({At->Address, At->Writer});
    New.Written = Old.Written || At->Writer;
    New.Writer = Old.Writer;
    Mem.set(Address + I, New);
  }
}

void Machine::offerLocals(const Witness::Call &Call) {
  if (!Options.Lazy || !Call.Ordinal)
    return;
  for (auto [I, Operand] : enumerate(Arguments))
    if (isModSet(Granted.Parameters[I].Through) &&
        Mem.isLocal(Operand[0].Object) &&
        Mem[Operand[0].Object].Initially == Object::Fill::Uninitialized)
      Fillers[Operand[0].Object] = *Call.Ordinal + 1;
}

} // namespace ptrfuzz::exec
