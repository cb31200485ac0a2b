// The claims that a function's markers make, gathered for the interpreter and
// the encoder.

#ifndef PTRFUZZ_IR_CLAIMS_CLAIMS_H
#define PTRFUZZ_IR_CLAIMS_CLAIMS_H

#include "ir/claims/DependenceClaims.h"
#include "ir/claims/ValueClaims.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/Error.h"
#include <memory>

namespace ptrfuzz {

/// Why a claim about a loop or a pointer broke.
namespace cause {
inline constexpr llvm::StringLiteral RangeWraps = "range-wraps";
inline constexpr llvm::StringLiteral BelowLow = "below-low";
inline constexpr llvm::StringLiteral AboveHigh = "above-high";
inline constexpr llvm::StringLiteral PoisonBound = "poison-bound";
inline constexpr llvm::StringLiteral PairNotChecked = "pair-not-checked";
inline constexpr llvm::StringLiteral DifferenceTooWeak = "difference-too-weak";
inline constexpr llvm::StringLiteral PointeeMissed = "pointee-missed";
inline constexpr llvm::StringLiteral CalleeMissed = "callee-missed";
} // namespace cause

/// What touches memory in a loop that has claims.
struct LoopAccess {
  const llvm::Instruction *Inst;
  const llvm::CallBase *Within = nullptr;
  /// Indices into LoopClaim::Ranges.
  llvm::SmallVector<unsigned, 2> Groups;
  std::optional<uint64_t> Exempt;
};

struct LoopClaim {
  const llvm::Loop *Loop = nullptr;
  llvm::SmallVector<const llvm::CallBase *, 2> Givens, Ranges, Differences,
      Hints;
  /// Indices into Ranges.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 2> Checks;
  /// How many iterations may run side by side. Below 2, that is no claim.
  uint64_t Lanes = 0;
  /// In the order in which side-by-side iterations would run them.
  std::vector<LoopAccess> Accesses;

  bool isChecked(unsigned Group) const;
  /// Whether some check compares a group of \p A with a group of \p B.
  bool covers(const LoopAccess &A, const LoopAccess &B) const;
  /// Whether it would break the claim if access \p Second of one iteration
  /// overlapped access \p First of a later one.
  bool mustNotMeet(unsigned First, unsigned Second) const;
};

struct Claims {
  std::vector<LoopClaim> Loops;
  AliasClaims Aliases;
  DependenceClaims Dependences;
  ValueClaims Values;
  /// Of each other function that has markers, and that a run can reach.
  llvm::DenseMap<const llvm::Function *, std::shared_ptr<llvm::LoopInfo>>
      CalleeLoops;
  /// Whether they concern other functions, or what pointers point to.
  bool OfProgram = false;
  /// Whether the function has the marker `closed`: a whole program starts
  /// there, and an alias claim concerns any two executions.
  bool Closed = false;

  /// Whether a few iterations with symbolic numbers can stand for all. Each
  /// kind of claim about accesses needs other ones, and a clobber needs them
  /// all.
  bool canBeSummarized() const {
    const int Kinds = int{!Loops.empty()} + int{!Aliases.Sites.empty()} +
                      int{!Dependences.Pairs.empty()};
    return Kinds < 2 && !Aliases.HasClobbers;
  }

  /// Those of \p F, and those of what it reaches that concern its callers.
  /// Fails if a marker is malformed or misplaced.
  static llvm::Expected<Claims> read(const llvm::Function &F,
                                     const llvm::LoopInfo &LI);
};

/// Whether a run of \p F can come to a marker that read() heeds.
bool hasClaims(const llvm::Function &F);

/// The functions from which the markers of \p M are to be judged.
std::vector<const llvm::Function *> entriesWithClaims(const llvm::Module &M);

/// What an access looks like, in a few words that a fuzzer can group by.
std::string traitsOf(const llvm::Instruction &Access, const llvm::Loop &L);

} // namespace ptrfuzz

#endif
