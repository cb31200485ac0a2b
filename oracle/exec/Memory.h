// Objects, and the bytes in them. Storage is sparse, so a witness may have an
// object of terabytes of which a run touches a few words.

#ifndef PTRFUZZ_ORACLE_EXEC_MEMORY_H
#define PTRFUZZ_ORACLE_EXEC_MEMORY_H

#include "ir/Layout.h"
#include "oracle/exec/Scalar.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>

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

  /// Up to eight bytes, the first in the lowest bits. Nothing if any of them
  /// has marks or a width, or is a part of a pointer.
  std::optional<uint64_t> getPlain(ObjectId Id, uint64_t Address,
                                   unsigned Size) const;

  /// Sets such bytes. \p Template says whether and by whom they are written.
  void setPlain(uint64_t Address, unsigned Size, uint64_t Bits,
                const Byte &Template);

  /// Whether the byte is still part of the background.
  bool untouched(uint64_t Address) const;

  /// Gives an object its initial fill again.
  void reset(ObjectId Id);

  /// Visits the written bytes that no earlier visit has settled. Words that are
  /// plain, and the same in \p Twin if that is not null, need no visit. With
  /// \p Last nothing is settled, so that an ended run can be compared again.
  void visitChanges(const Memory *Twin, bool Last,
                    llvm::function_ref<bool(uint64_t Address)> Settle);

  /// Whether the run has written more than it may.
  bool exhausted() const {
    return Words.size() + 3 * Details.size() > MaxWords;
  }

private:
  static constexpr size_t MaxWords = size_t(1) << 22;
  static constexpr uint32_t NoDetails = UINT32_MAX;

  /// Eight bytes at an aligned address. Each mask has a bit for each of them.
  struct Word {
    uint64_t Number;
    uint64_t Bits = 0;
    std::array<Tag, 8> Writers{};
    /// Where the bytes that are not plain are kept in full.
    uint32_t Detail = NoDetails;
    uint8_t Present = 0;
    uint8_t Special = 0;
    uint8_t Written = 0;
    uint8_t Changed = 0;
  };

  const Word *find(uint64_t Address) const;
  /// Marks the bytes of \p Mask as present, and as written or not.
  Word &claim(uint64_t Address, uint8_t Mask, bool Written);
  Byte background(ObjectId Id, uint64_t Address) const;

  Witness::Fill Background;
  uint64_t Seed;
  uint8_t Undefined;
  llvm::SmallVector<Object, 8> Objects;
  /// Locals, in the order of falling addresses.
  llvm::SmallVector<ObjectId, 8> Locals;
  llvm::SmallVector<ObjectId, 8> Others;
  llvm::SmallVector<Word, 16> Words;
  std::vector<std::array<Byte, 8>> Details;
  /// These three are positions in Words.
  llvm::SmallDenseMap<uint64_t, uint32_t, 32> WordByNumber;
  mutable uint32_t Recent = 0;
  llvm::SmallVector<uint32_t, 16> ChangedWords;
};

} // namespace ptrfuzz::exec

#endif
