// How values break into scalars, and where objects may lie.

#ifndef PTRFUZZ_IR_LAYOUT_H
#define PTRFUZZ_IR_LAYOUT_H

#include "ir/InputModel.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalValue.h"

namespace ptrfuzz {

/// The number of scalars in a value: a vector has one for each lane, and an
/// aggregate has those of its members.
uint64_t leafCount(const llvm::Type *T);

/// The types of those scalars, in order.
llvm::SmallVector<llvm::Type *, 4> leafTypes(llvm::Type *T);

/// The position, among the scalars of aggregate \p T, of the member at \p Path.
uint64_t firstLeaf(llvm::Type *T, llvm::ArrayRef<unsigned> Path);

/// The bits of a scalar type.
unsigned widthOf(llvm::Type *T, const llvm::DataLayout &DL);

/// A run of bytes in memory that is read as one integer. It holds one scalar,
/// or all the lanes of a vector whose lanes are no whole bytes.
struct Field {
  uint64_t Offset;
  llvm::Type *Leaf;
  unsigned Lanes;
  unsigned Bits;

  unsigned bytes() const { return (Bits + 7) / 8; }
};

/// The fields of a value in memory, in the order of its scalars.
llvm::SmallVector<Field, 4> fieldsOf(llvm::Type *T, const llvm::DataLayout &DL);

/// An object must start at Low or above, and end at High or below.
struct AddressRange {
  uint64_t Low;
  uint64_t High;
};

AddressRange addressRange(AddressModel Model, const llvm::DataLayout &DL,
                          unsigned AddressSpace);

/// Whether the target of \p M is known to cast null to null between any two
/// address spaces. That null need not be zero: nullOf() gives its bits.
bool castsNullToNull(const llvm::Module &M);
llvm::APInt nullOf(const llvm::Module &M, unsigned AddressSpace);

/// The name by which a witness knows \p G. An unnamed one gets its position.
std::string globalKey(const llvm::GlobalValue &G);

/// What the rest of the world can do to a global variable.
struct GlobalFacts {
  uint64_t Size;
  llvm::Align Alignment;
  /// Other code cannot hold its address: it is internal, and its module only
  /// loads and stores through it.
  bool Hidden;
  /// It holds its initializer whenever the function is entered.
  bool Fixed;
  bool ReadOnly;
  /// Another module may have the definition, so a pass cannot raise its
  /// alignment.
  bool Foreign = false;
  /// It is hidden, and nothing ever reads it.
  bool Unread = false;
  /// Its globalKey().
  std::string Key;
};

/// Whether the definition that \p G stands for may be larger than its type.
bool mayBeLarger(const llvm::GlobalObject &G);

GlobalFacts factsOf(const llvm::GlobalObject &G);

} // namespace ptrfuzz

#endif
