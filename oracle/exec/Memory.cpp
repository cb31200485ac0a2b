#include "oracle/exec/Memory.h"
#include "support/Random.h"
#include "llvm/IR/GlobalObject.h"

using namespace llvm;

namespace ptrfuzz::exec {

uint8_t specifiedBits(const Byte &B, const DataLayout &DL) {
  auto Top = static_cast<uint8_t>(DL.isBigEndian() ? 0 : B.Width / 8);
  return B.Width % 8 != 0 && B.Position == Top ? maxUIntN(B.Width % 8) : 0xff;
}

Memory::Memory(const Witness &Input, uint8_t Undefined)
    : Background(Input.Background), Seed(Input.Seed), Undefined(Undefined) {
  Objects.push_back({.Alive = false});
}

ObjectId Memory::add(const Object &O) {
  Objects.push_back(O);
  (O.Local ? Locals : Others).push_back(lastObject());
  return lastObject();
}

ObjectId Memory::allocate(Object O, Align Alignment, AddressRange Range) {
  uint64_t Top = Range.High;
  if (!Locals.empty())
    Top = std::min(Top, Objects[Locals.back()].Base);
  // The gap keeps the end of one local from being the start of another.
  uint64_t Room = SaturatingAdd(O.Size, 2 * Alignment.value() + 1);
  while (Top >= SaturatingAdd(Range.Low, Room)) {
    O.Base = alignDown(Top - O.Size - 1, Alignment.value());
    if (!(O.Base & Alignment.value()))
      O.Base -= Alignment.value();
    auto *Obstacle = find_if(Others, [&](ObjectId Id) {
      const Object &Other = Objects[Id];
      return Other.Base < Top && O.Base <= Other.Base + Other.Size;
    });
    if (Obstacle == Others.end()) {
      O.Local = true;
      // A witness may have left bytes where no object was.
      ObjectId Id = add(O);
      reset(Id);
      return Id;
    }
    Top = Objects[*Obstacle].Base;
  }
  return NoObject;
}

bool Memory::isConstant(ObjectId Id) const {
  return Id != AnyObject && Objects[Id].ReadOnly && Objects[Id].Global &&
         !Objects[Id].Global->isDeclaration();
}

bool Memory::isMergeable(ObjectId Id) const {
  return isConstant(Id) && Objects[Id].Global->hasAtLeastLocalUnnamedAddr();
}

ObjectId Memory::objectAt(uint64_t Address, uint64_t Bytes) const {
  const auto *Local = partition_point(
      Locals, [&](ObjectId Id) { return Objects[Id].Base > Address; });
  if (Local != Locals.end() && Objects[*Local].holds(Address, Bytes))
    return *Local;
  for (ObjectId Id : Others)
    if (Objects[Id].holds(Address, Bytes))
      return Id;
  return NoObject;
}

const Memory::Word *Memory::find(uint64_t Address) const {
  if (Words.empty())
    return nullptr;
  if (Words[Recent].Number != Address / 8) {
    const auto Known = WordByNumber.find(Address / 8);
    if (Known == WordByNumber.end())
      return nullptr;
    Recent = Known->second;
  }
  return &Words[Recent];
}

bool Memory::untouched(uint64_t Address) const {
  const Word *W = find(Address);
  return !W || !(W->Present >> (Address % 8) & 1);
}

Byte Memory::background(ObjectId Id, uint64_t Address) const {
  auto Noise = [&] { return static_cast<uint8_t>(mix(Seed, Address)); };
  const Object::Fill Initially = Objects[Id].Initially;
  if (Initially == Object::Fill::Uninitialized)
    return {.Bits = Noise(), .Marks = Undefined};
  if (Initially == Object::Fill::Zeros || Background == Witness::Fill::Zeros)
    return {};
  if (Background == Witness::Fill::SmallWords)
    return {.Bits = static_cast<uint8_t>(Address % 8 ? 0 : Noise() % 8)};
  return {.Bits = Background == Witness::Fill::Ones ? uint8_t(0xff) : Noise()};
}

Byte Memory::get(ObjectId Id, uint64_t Address) const {
  const Word *W = find(Address);
  const unsigned I = Address % 8;
  if (!W || !(W->Present >> I & 1))
    return background(Id, Address);
  if (W->Special >> I & 1)
    return Details[W->Detail][I];
  return {.Bits = static_cast<uint8_t>(W->Bits >> (8 * I)),
          .Written = static_cast<bool>(W->Written >> I & 1),
          .Writer = W->Writers[I]};
}

std::optional<uint64_t> Memory::getPlain(ObjectId Id, uint64_t Address,
                                         unsigned Size) const {
  uint64_t Bits = 0;
  const Word *W = nullptr;
  for (unsigned Done = 0; Done < Size; ++Done) {
    const unsigned I = (Address + Done) % 8;
    if (Done == 0 || I == 0) {
      W = find(Address + Done);
      const unsigned Mask = maxUIntN(Size) << I;
      if (Done == 0 && W && (W->Present & ~W->Special & Mask) == Mask)
        return W->Bits >> (8 * I) & maxUIntN(8 * Size);
    }
    const bool Present = W && (W->Present >> I & 1);
    const Byte B = Present ? Byte{static_cast<uint8_t>(W->Bits >> (8 * I))}
                           : background(Id, Address + Done);
    if (Present ? W->Special >> I & 1 : B.Marks)
      return std::nullopt;
    Bits |= static_cast<uint64_t>(B.Bits) << (8 * Done);
  }
  return Bits;
}

Memory::Word &Memory::claim(uint64_t Address, uint8_t Mask, bool Written) {
  if (Words.empty() || Words[Recent].Number != Address / 8) {
    Recent = WordByNumber.try_emplace(Address / 8, Words.size()).first->second;
    if (Recent == Words.size())
      Words.push_back({Address / 8});
  }
  Word &W = Words[Recent];
  W.Present |= Mask;
  W.Written = Written ? W.Written | Mask : W.Written & ~Mask;
  if (Written && !std::exchange(W.Changed, W.Changed | Mask))
    ChangedWords.push_back(Recent);
  return W;
}

void Memory::setPlain(uint64_t Address, unsigned Size, uint64_t Bits,
                      const Byte &Template) {
  const unsigned First = Address % 8;
  const unsigned Here = std::min(Size, 8 - First);
  const uint8_t Mask = maxUIntN(Here) << First;
  const uint64_t Place = maxUIntN(8 * Here) << (8 * First);
  Word &W = claim(Address, Mask, Template.Written);
  W.Special &= ~Mask;
  W.Bits = (W.Bits & ~Place) | (Bits << (8 * First) & Place);
  std::fill_n(&W.Writers[First], Here, Template.Writer);
  if (Here < Size)
    setPlain(Address + Here, Size - Here, Bits >> (8 * Here), Template);
}

void Memory::set(uint64_t Address, const Byte &B) {
  if (!B.Marks && !B.Width && B.Object == NoObject && B.Basis == NoTag)
    return setPlain(Address, 1, B.Bits, B);
  const uint8_t Mask = 1 << (Address % 8);
  Word &W = claim(Address, Mask, B.Written);
  if (W.Detail == NoDetails) {
    W.Detail = Details.size();
    Details.emplace_back();
  }
  W.Special |= Mask;
  Details[W.Detail][Address % 8] = B;
}

void Memory::reset(ObjectId Id) {
  const Object &O = Objects[Id];
  auto Clear = [&](Word &W) {
    for (unsigned I = 0; I < 8; ++I)
      if (O.holds(W.Number * 8 + I, 1))
        W.Present &= ~(1U << I);
  };
  if (O.Size / 8 > Words.size()) {
    for_each(Words, Clear);
    return;
  }
  for (uint64_t Offset = 0; Offset < O.Size + 8; Offset += 8)
    if (find(O.Base + Offset))
      Clear(Words[Recent]);
}

void Memory::visitChanges(const Memory *Twin, bool Last,
                          function_ref<bool(uint64_t)> Settle) {
  erase_if(ChangedWords, [&](uint32_t Position) {
    Word &W = Words[Position];
    const Word *Other = Twin ? Twin->find(W.Number * 8) : nullptr;
    uint8_t Left = W.Changed;
    if (Other && Other->Bits == W.Bits && !(W.Special | Other->Special))
      Left &= ~(Other->Present & W.Present);
    for (unsigned I = 0; Left >> I; ++I)
      if ((Left >> I & 1) && Settle(W.Number * 8 + I))
        Left &= ~(1U << I);
    if (!Last)
      W.Changed = Left;
    return !W.Changed;
  });
}

} // namespace ptrfuzz::exec
