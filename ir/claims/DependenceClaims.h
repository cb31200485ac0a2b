// Claims about the iterations in which two accesses overlap.

#ifndef PTRFUZZ_IR_CLAIMS_DEPENDENCECLAIMS_H
#define PTRFUZZ_IR_CLAIMS_DEPENDENCECLAIMS_H

#include "ir/claims/AliasClaims.h"

namespace ptrfuzz {

namespace cause {
inline constexpr llvm::StringLiteral DependenceMissed = "dependence-missed";
inline constexpr llvm::StringLiteral DirectionWrong = "direction-wrong";
inline constexpr llvm::StringLiteral DistanceWrong = "distance-wrong";
} // namespace cause

/// How the source's iteration compares with the sink's, as bits of a set.
namespace direction {
inline constexpr unsigned Less = 1;
inline constexpr unsigned Equal = 2;
inline constexpr unsigned Greater = 4;
inline constexpr unsigned Any = Less | Equal | Greater;
} // namespace direction

/// It concerns any two executions that overlap, in either order, if its marker
/// has run before the later one.
struct DependenceClaim {
  /// The operand of a `distance` marker that has the distance.
  static constexpr unsigned DistanceOperand = 4;

  llvm::StringRef cause() const;
  /// "none", or a vector such as "[= <]" or "[* %n]".
  std::string answer() const;
  std::string text() const;

  Marker Kind;
  const llvm::CallBase *Call;
  const llvm::Instruction *Source;
  const llvm::Instruction *Sink;
  /// One for each loop, from the outermost. A distance concerns the last one.
  llvm::SmallVector<unsigned, 3> Directions;
};

struct DependenceSite {
  /// The loops around it, from the outermost.
  llvm::SmallVector<const llvm::Loop *, 3> Nest;
  /// Indices into DependenceClaims::Pairs.
  llvm::SmallVector<unsigned> Pairs;
};

struct DependenceClaims {
  static bool isAbout(Marker Kind) {
    return Kind >= Marker::Disjoint && Kind <= Marker::Distance;
  }
  /// Fails unless \p Call stands in no loop, and names loads and stores of its
  /// own function with enough loops around them.
  llvm::Error add(Marker Kind, const llvm::CallBase &Call,
                  const AliasClaims &Named, const llvm::LoopInfo &LI);

  std::vector<DependenceClaim> Pairs;
  llvm::MapVector<const llvm::Instruction *, DependenceSite> Sites;

private:
  llvm::DenseMap<uint64_t, const llvm::Instruction *> ByNumber;
};

} // namespace ptrfuzz

#endif
