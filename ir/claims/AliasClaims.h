// Claims about single accesses and calls: whether two overlap, and since when
// nothing has written what one reads.

#ifndef PTRFUZZ_IR_CLAIMS_ALIASCLAIMS_H
#define PTRFUZZ_IR_CLAIMS_ALIASCLAIMS_H

#include "ir/Markers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace ptrfuzz {

namespace cause {
inline constexpr llvm::StringLiteral NoAliasOverlaps = "noalias-overlaps";
inline constexpr llvm::StringLiteral MustAliasDiffers = "mustalias-differs";
inline constexpr llvm::StringLiteral PartialAliasWrong = "partialalias-wrong";
inline constexpr llvm::StringLiteral CallWrites = "call-writes";
inline constexpr llvm::StringLiteral CallReads = "call-reads";
inline constexpr llvm::StringLiteral ClobberMissed = "clobber-missed";
} // namespace cause

/// Within a function, it concerns two executions in one call, between which no
/// loop around the earlier one starts another iteration: only then are the
/// values that the two share the same, as an alias analysis takes them to be.
/// Across functions, it concerns any two.
struct AliasClaim {
  Marker Kind;
  const llvm::Instruction *First;
  const llvm::Instruction *Second;
  /// For PartialAlias: how far the second starts after the first.
  std::optional<int64_t> Offset;

  const llvm::Instruction *other(const llvm::Instruction *One) const {
    return One == First ? Second : First;
  }
  bool spansFunctions() const {
    return First->getFunction() != Second->getFunction();
  }
  llvm::StringRef cause() const;
  /// For the kinds that forbid an overlap: whether one of accesses that write
  /// or read as given would break it.
  bool forbids(bool FirstWrites, bool SecondWrites) const;
  bool forbidsOverlap() const {
    return Kind != Marker::MustAlias && Kind != Marker::PartialAlias;
  }
  std::string text() const;
};

struct AliasSite {
  /// Indices into AliasClaims::Pairs.
  llvm::SmallVector<unsigned> Pairs;
  /// The `point` markers since which nothing writes what it reads.
  llvm::SmallVector<const llvm::CallBase *, 1> Clobbers;
};

struct AliasClaims {
  std::vector<AliasClaim> Pairs;
  llvm::MapVector<const llvm::Instruction *, AliasSite> Sites;
  /// The instruction that each `site` marker stands ahead of.
  llvm::DenseMap<const llvm::CallBase *, const llvm::Instruction *> Announced;
  bool HasClobbers = false;

  static bool isAbout(Marker Kind) { return Kind >= Marker::Site; }
  /// Fails if a marker is misplaced, or names a site or point that is not
  /// there.
  static llvm::Expected<AliasClaims>
  read(llvm::ArrayRef<std::pair<Marker, const llvm::CallBase *>> Markers);
};

/// What goes into the addresses of two accesses, in a few words that a fuzzer
/// can group by.
std::string traitsOf(const llvm::Instruction &A, const llvm::Instruction &B,
                     const llvm::LoopInfo &LI);

} // namespace ptrfuzz

#endif
