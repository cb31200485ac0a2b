// Holds one run against the bounds and independence claims of one loop.

#ifndef PTRFUZZ_ORACLE_CLAIMS_LOOPMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_LOOPMONITOR_H

#include "ir/claims/Claims.h"
#include "oracle/claims/Violations.h"
#include "oracle/exec/Experiment.h"

namespace ptrfuzz::exec {

/// The operands that each marker last had.
using MarkerValues =
    llvm::DenseMap<const llvm::CallBase *, llvm::SmallVector<Scalar, 3>>;

class LoopMonitor {
public:
  LoopMonitor(const LoopClaim &Claim, const MarkerValues &Markers,
              Violations &Log);

  void onEntry();
  /// \p Index is the position of A's instruction in the claim.
  void onAccess(unsigned Index, const Access &A, uint64_t Iteration);

private:
  struct Bounds {
    uint64_t Low;
    uint64_t High;
  };
  struct Touch {
    unsigned Index;
    uint64_t Address;
    uint64_t Size;
    uint64_t Iteration;
    bool Write;
    bool Outside;
  };

  bool notePoisonBound(unsigned Group);
  bool checkBounds(const Touch &T);
  void checkOrder(const Touch &Earlier, const Touch &Later);
  bool differencesPass(uint64_t Lanes) const;

  const LoopClaim &Claim;
  const MarkerValues &Markers;
  Violations &Log;
  bool Applies = false;
  bool ChecksPass = false;
  llvm::SmallVector<Bounds, 4> Groups;
  /// The latest touch by each access to each 8-byte word.
  llvm::DenseMap<uint64_t, llvm::SmallVector<Touch, 1>> Touches;
};

} // namespace ptrfuzz::exec

#endif
