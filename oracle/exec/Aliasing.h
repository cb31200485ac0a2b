// Watches the promises that make an overlap UB: `noalias` parameters, scopes,
// TBAA and invariant loads. Two accesses conflict only if one of them writes.
//
// A pointer parameter with something to enforce gets a tag when its function is
// entered, and pointers that are based on it carry that tag. Its parent is the
// tag that the argument had in the caller.

#ifndef PTRFUZZ_ORACLE_EXEC_ALIASING_H
#define PTRFUZZ_ORACLE_EXEC_ALIASING_H

#include "ir/semantics/Promises.h"
#include "oracle/exec/Scalar.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Argument.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/ModRef.h"
#include <map>

namespace ptrfuzz::exec {

/// The aliasing metadata of all instructions that have the same.
struct AliasTags {
  /// What two of them promise of each other.
  struct Exclusion {
    bool ByTypes;
    llvm::SmallVector<ScopeSet, 1> ByScopes;
  };

  const Exclusion &against(const AliasTags &Other) const;

  const llvm::Instruction *Example;
  bool Constant;
  bool HasScopes;
  bool HasFields;
  mutable llvm::DenseMap<const AliasTags *, Exclusion> Known{0};
};

class AliasTagTable {
public:
  /// Null if \p I makes no promise.
  const AliasTags *intern(const llvm::Instruction &I);

private:
  std::map<std::pair<std::array<llvm::MDNode *, 5>, bool>, AliasTags> All;
};

struct Access {
  const llvm::Instruction *Inst;
  uint64_t Address;
  uint64_t Size;
  ObjectId Object;
  Tag Basis;
  bool Write;
  /// The number of instructions that ran before it.
  uint64_t Step;
  /// The instruction of the entry function: Inst, or the call that led to it.
  const llvm::Instruction *Site = nullptr;
  /// The step at which Inst's function was entered.
  uint64_t Entered = 0;
  const AliasTags *Tags = nullptr;
  /// The number of functions that were running.
  unsigned Depth = 0;
  /// The step at which the object's lifetime last started or ended.
  uint64_t Born = 0;

  bool overlaps(const Access &Other) const {
    return Address < Other.Address + Other.Size &&
           Other.Address < Address + Size;
  }
};

struct TagInfo {
  const llvm::Argument *Parameter = nullptr;
  Tag Parent = NoTag;
  uint64_t Since = 0;
  llvm::ModRefInfo Allowed = llvm::ModRefInfo::ModRef;
  bool NoAlias = false;
  /// Whether a `captures` attribute limits what may be kept of it.
  bool Borrowed = false;
  /// Until its function returns.
  bool Active = false;
  /// Whether opaque calls have got hold of a pointer with this tag.
  bool Escaped = false;
};

class Aliasing {
public:
  struct Conflict {
    Access Earlier;
    /// The promise that is broken, in words.
    std::string Promise;
  };

  /// With \p Lenient, a pointer of unknown basis breaks no promise. Without, it
  /// breaks every one that it might.
  explicit Aliasing(bool Lenient) : Tags(UnknownTag + 1), Lenient(Lenient) {}

  /// Returns NoTag when the tags have run out.
  Tag addTag(const TagInfo &Info);
  TagInfo &operator[](Tag T) { return Tags[T]; }
  const TagInfo &operator[](Tag T) const { return Tags[T]; }
  bool isBasedOn(Tag T, Tag Ancestor) const;
  bool mayCapture(Tag T) const;
  bool mayShowAddress(Tag T) const;
  void escape(Tag T);
  /// Whether a `noalias` parameter keeps opaque calls from what is accessed
  /// with \p T.
  bool isPrivate(Tag T) const;
  /// A tag with which an opaque call may touch the byte, if it needs one.
  Tag escapedTagAt(uint64_t Address) const;

  void declareScope(const llvm::MDNode *Scope, uint64_t Step, uint64_t Entered);

  /// Records \p A, and returns the earlier accesses that it conflicts with.
  llvm::SmallVector<Conflict, 0> touch(const Access &A);
  /// Makes earlier accesses to an object void, as its lifetime starts again.
  void forget(ObjectId Id, uint64_t Step) { Reborn[Id] = Step; }
  uint64_t bornAt(ObjectId Id) const { return Reborn.lookup(Id); }

private:
  /// The steps at which a scope was declared.
  struct Declarations {
    uint64_t First = 0;
    uint64_t Last = 0;
  };

  /// Accesses that no promise tells apart. If any of them conflicts with a
  /// later one, the latest does.
  struct Kind {
    Access Latest;
    /// The other instructions' reads, which a lenient run must name too.
    llvm::SmallVector<Access, 0> Others;
    /// The position of the word's next kind, or 0.
    uint32_t Next = 0;
  };

  bool isSameKind(const Access &A, const Access &B) const;
  bool inOneScope(const llvm::MDNode *Scope, const Access &Earlier,
                  const Access &Now) const;
  bool anyInOneScope(llvm::ArrayRef<ScopeSet> Sets, const Access &Earlier,
                     const Access &Now) const;
  std::string brokenPromise(const Access &Earlier, const Access &Now,
                            uint64_t Word) const;

  llvm::SmallVector<TagInfo, 6> Tags;
  llvm::SmallVector<Tag> NoAliasTags;
  bool Lenient;
  llvm::DenseMap<const llvm::MDNode *, Declarations> Scopes;
  /// The last declaration in each call, by the step at which that was entered.
  llvm::DenseMap<std::pair<const llvm::MDNode *, uint64_t>, uint64_t> InCall;
  llvm::DenseMap<ObjectId, uint64_t> Reborn;
  /// The accesses to each 8-byte word, as a list that starts at that position.
  llvm::SmallDenseMap<uint64_t, uint32_t, 32> FirstKind;
  std::vector<Kind> Kinds;
};

} // namespace ptrfuzz::exec

#endif
