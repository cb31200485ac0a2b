// Holds one run against the claims about dependences.

#ifndef PTRFUZZ_ORACLE_CLAIMS_DEPENDENCEMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_DEPENDENCEMONITOR_H

#include "oracle/claims/LoopMonitor.h"

namespace ptrfuzz::exec {

class DependenceMonitor {
public:
  DependenceMonitor(const DependenceClaims &All, const MarkerValues &Markers,
                    const LoopCounter &Loops, Violations &Log)
      : All(All), Markers(Markers), Loops(Loops), Log(Log) {}

  void onAccess(const Access &A);

private:
  struct Touch {
    Access What;
    /// Of each loop around it, from the outermost.
    llvm::SmallVector<uint64_t, 3> Iterations;
  };

  bool breaks(const DependenceClaim &Claim, const Touch &Source,
              const Touch &Sink) const;
  void check(const DependenceClaim &Claim, const Touch &Earlier,
             const Touch &Now);
  static std::string describe(const Touch &T);

  const DependenceClaims &All;
  const MarkerValues &Markers;
  const LoopCounter &Loops;
  Violations &Log;
  /// By the 8-byte word.
  llvm::DenseMap<uint64_t, std::vector<Touch>> Touches;
};

} // namespace ptrfuzz::exec

#endif
