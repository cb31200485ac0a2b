// Collects the claims that one run breaks.

#ifndef PTRFUZZ_ORACLE_CLAIMS_VIOLATIONS_H
#define PTRFUZZ_ORACLE_CLAIMS_VIOLATIONS_H

#include "oracle/Verdict.h"
#include "llvm/IR/Instruction.h"
#include <functional>
#include <set>

namespace ptrfuzz::exec {

/// Which claim broke, whatever its wording: one about the same accesses of the
/// same program is the same claim.
struct BrokenClaim {
  enum Kind : uint8_t {
    Bounds,
    PoisonBound,
    Independence,
    Alias,
    Clobber,
    Pointee,
    Dependence,
    Value
  };

  Kind What;
  /// For Pointee, these are the marker of the set and that of the object.
  const llvm::Instruction *First;
  const llvm::Instruction *Second = nullptr;
  /// For Value: a hash of the question that it answers.
  uint64_t Question = 0;

  auto operator<=>(const BrokenClaim &) const = default;
};

/// A broken claim. It is only put into words if the run ends without UB.
struct Violation {
  llvm::StringRef Cause;
  std::function<Finding()> Explain;
  BrokenClaim Claim{};
};

class Violations {
public:
  /// Notes that \p Claim broke. Returns whether to add() it, which is so for
  /// the first of each cause that is not Excused.
  bool note(llvm::StringRef Cause, BrokenClaim Claim) {
    // An alias answer is about two accesses in either order.
    if (Claim.What == BrokenClaim::Alias && Claim.Second < Claim.First)
      std::swap(Claim.First, Claim.Second);
    Broken.insert(Latest = Claim);
    return !Excused.contains(Claim) &&
           llvm::none_of(First,
                         [&](const Violation &V) { return V.Cause == Cause; });
  }

  void add(Violation V) { First.emplace_back(std::move(V)).Claim = Latest; }

  std::set<BrokenClaim> Excused;
  /// With those that are excused.
  std::set<BrokenClaim> Broken;
  std::vector<Violation> First;

private:
  BrokenClaim Latest{};
};

} // namespace ptrfuzz::exec

#endif
