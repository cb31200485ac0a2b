#include "oracle/exec/Memory.h"
#include "oracle/Random.h"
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
    auto Obstacle = find_if(Others, [&](ObjectId Id) {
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
  auto Local = partition_point(
      Locals, [&](ObjectId Id) { return Objects[Id].Base > Address; });
  if (Local != Locals.end() && Objects[*Local].holds(Address, Bytes))
    return *Local;
  for (ObjectId Id : Others)
    if (Objects[Id].holds(Address, Bytes))
      return Id;
  return NoObject;
}

Memory::Page *Memory::find(uint64_t Address) const {
  uint64_t Number = Address / PageSize;
  if (!Recent || Recent->Number != Number)
    Recent = PageByNumber.lookup(Number);
  return Recent;
}

bool Memory::untouched(uint64_t Address) const {
  const Page *P = find(Address);
  return !P || !(P->Present >> (Address % PageSize) & 1);
}

Byte Memory::get(ObjectId Id, uint64_t Address) const {
  if (!untouched(Address))
    return Recent->Bytes[Address % PageSize];

  Object::Fill Initially = Objects[Id].Initially;
  if (Initially == Object::Fill::Zeros)
    return {};
  auto Noise = static_cast<uint8_t>(mix(Seed, Address));
  if (Initially == Object::Fill::Uninitialized)
    return {.Bits = Noise, .Marks = Undefined};
  switch (Background) {
  case Witness::Fill::Zeros:
    return {};
  case Witness::Fill::Ones:
    return {.Bits = 0xff};
  case Witness::Fill::SmallWords:
    return {.Bits = static_cast<uint8_t>(Address % 8 ? 0 : Noise % 8)};
  case Witness::Fill::Noise:
    return {.Bits = Noise};
  }
  llvm_unreachable("unknown background");
}

void Memory::set(uint64_t Address, const Byte &B) {
  Page *P = find(Address);
  if (!P) {
    P = Recent = &Pages.emplace_back();
    P->Number = Address / PageSize;
    PageByNumber[P->Number] = P;
  }
  uint32_t Bit = uint32_t(1) << (Address % PageSize);
  P->Bytes[Address % PageSize] = B;
  P->Present |= Bit;
  if (!B.Written)
    return;
  if (!P->Changed)
    ChangedPages.push_back(P);
  P->Changed |= Bit;
}

void Memory::reset(ObjectId Id) {
  const Object &O = Objects[Id];
  auto Clear = [&](Page &P) {
    for (unsigned I = 0; I < PageSize; ++I)
      if (O.holds(P.Number * PageSize + I, 1))
        P.Present &= ~(uint32_t(1) << I);
  };
  if (O.Size / PageSize > Pages.size()) {
    for_each(Pages, Clear);
    return;
  }
  for (uint64_t Offset = 0; Offset < O.Size + PageSize; Offset += PageSize)
    if (Page *P = find(O.Base + Offset))
      Clear(*P);
}

void Memory::visitChanges(function_ref<bool(uint64_t)> Settle) {
  erase_if(ChangedPages, [&](Page *P) {
    for (unsigned I = 0; I < PageSize; ++I)
      if ((P->Changed >> I & 1) && Settle(P->Number * PageSize + I))
        P->Changed &= ~(uint32_t(1) << I);
    return !P->Changed;
  });
}

} // namespace ptrfuzz::exec
