// Objects, and the bytes in them. Storage is sparse, so a witness may have an
// object of terabytes of which a run touches a few words.

#ifndef PTRFUZZ_ORACLE_EXEC_MEMORY_H
#define PTRFUZZ_ORACLE_EXEC_MEMORY_H

#include "oracle/exec/Scalar.h"
#include "oracle/ir/Layout.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <deque>

namespace ptrfuzz::exec {

struct Byte {
  uint8_t Bits = 0;
  uint8_t Marks = 0;
  /// Whether the run wrote it, rather than finding it there.
  bool Written = false;
  /// If it is a part of a pointer, or of a value that is no whole number of
  /// bytes: that value's width, and its own position in it. Else the width is
  /// 0.
  uint8_t Position = 0;
  uint16_t Width = 0;
  /// The tag of the pointer through which it was written.
  Tag Writer = NoTag;
  /// The provenance of the pointer that it is a part of.
  Tag Basis = NoTag;
  ObjectId Object = NoObject;
};

/// A mask without the bits that only pad a value such as an i20 to whole bytes.
uint8_t specifiedBits(const Byte &B, const llvm::DataLayout &DL);

struct Object {
  enum class Kind : uint8_t { Input, Global, Stack, Heap };
  enum class Fill : uint8_t { Background, Zeros, Uninitialized };

  uint64_t Base = 0;
  uint64_t Size = 0;
  Kind What = Kind::Input;
  Fill Initially = Fill::Background;
  const llvm::GlobalObject *Global = nullptr;
  bool Alive = true;
  /// Between llvm.lifetime.end and llvm.lifetime.start.
  bool Dormant = false;
  bool ReadOnly = false;
  /// Whether opaque calls can reach it without being handed a pointer.
  bool Escaped = false;
  /// Whether the run chose its address, rather than the witness.
  bool Local = false;
  bool Written = false;
  /// Whether a call has yielded it as the place of errno.
  bool HasErrno = false;
  /// Its share of the machine's digest.
  uint64_t Digest = 0;

  bool holds(uint64_t Address, uint64_t Bytes) const {
    return Address >= Base && Bytes <= Size && Address - Base <= Size - Bytes;
  }
};

class Memory {
public:
  /// \p Undefined is the mark that uninitialised bytes get.
  Memory(const Witness &Input, uint8_t Undefined);

  ObjectId add(const Object &O);
  /// Gives \p O an address in \p Range that has \p Alignment and no more.
  /// Returns NoObject if there is no room.
  ObjectId allocate(Object O, llvm::Align Alignment, AddressRange Range);

  Object &operator[](ObjectId Id) { return Objects[Id]; }
  const Object &operator[](ObjectId Id) const { return Objects[Id]; }
  ObjectId lastObject() const { return Objects.size() - 1; }
  bool isLocal(ObjectId Id) const {
    return Id != AnyObject && Objects[Id].Local;
  }
  /// Whether it is a constant global that the module defines.
  bool isConstant(ObjectId Id) const;
  /// Whether it is a constant that a pass may merge with an equal one.
  bool isMergeable(ObjectId Id) const;
  /// Whether a pass may give it another address.
  bool isMovable(ObjectId Id) const { return isLocal(Id) || isMergeable(Id); }
  /// The object that holds all the bytes, or NoObject.
  ObjectId objectAt(uint64_t Address, uint64_t Bytes) const;

  Byte get(ObjectId Id, uint64_t Address) const;
  void set(uint64_t Address, const Byte &B);
  /// Whether the byte is still part of the background.
  bool untouched(uint64_t Address) const;
  /// Gives an object its initial fill again.
  void reset(ObjectId Id);

  /// Visits the written bytes that no earlier visit has settled.
  void visitChanges(llvm::function_ref<bool(uint64_t Address)> Settle);

  /// Whether the run has written more than it may.
  bool exhausted() const { return Pages.size() > MaxPages; }

private:
  static constexpr unsigned PageSize = 32;
  static constexpr size_t MaxPages = size_t(1) << 20;

  struct Page {
    uint64_t Number = 0;
    uint32_t Present = 0;
    uint32_t Changed = 0;
    std::array<Byte, PageSize> Bytes;
  };

  Page *find(uint64_t Address) const;

  Witness::Fill Background;
  uint64_t Seed;
  uint8_t Undefined;
  std::vector<Object> Objects;
  /// Locals, in the order of falling addresses.
  std::vector<ObjectId> Locals;
  std::vector<ObjectId> Others;
  std::deque<Page> Pages;
  llvm::DenseMap<uint64_t, Page *> PageByNumber;
  mutable Page *Recent = nullptr;
  std::vector<Page *> ChangedPages;
};

} // namespace ptrfuzz::exec

#endif
