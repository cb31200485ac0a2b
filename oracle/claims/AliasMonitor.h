// Holds one run against alias, mod/ref and clobber claims.

#ifndef PTRFUZZ_ORACLE_CLAIMS_ALIASMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_ALIASMONITOR_H

#include "ir/claims/AliasClaims.h"
#include "oracle/claims/LoopMonitor.h"

namespace ptrfuzz::exec {

class AliasMonitor {
public:
  AliasMonitor(const AliasClaims &All, const llvm::LoopInfo &LI,
               Violations &Log)
      : All(All), LI(LI), Log(Log) {}

  void onBlock(const llvm::BasicBlock &Block);
  void onMarker(const llvm::CallBase &Call);
  void onAccess(const Access &A);

private:
  struct Write {
    Access What;
    uint64_t Time;
  };
  /// The latest execution of a site.
  struct Execution {
    uint64_t Time = 0;
    llvm::SmallVector<Access, 1> Accesses;
  };

  bool isCurrent(const llvm::Instruction &Site, const Execution &Last) const;
  void checkPair(const AliasClaim &Claim, const Access &Earlier,
                 const Access &Now);
  void checkClobber(const llvm::CallBase &Point, const Access &Read);

  const AliasClaims &All;
  const llvm::LoopInfo &LI;
  Violations &Log;
  uint64_t Time = 0;
  /// When each loop header and each `point` last ran.
  llvm::DenseMap<const llvm::Value *, uint64_t> Passed;
  llvm::DenseMap<const llvm::Instruction *, Execution> Executions;
  /// The latest writes to each 8-byte word.
  llvm::DenseMap<uint64_t, llvm::SmallVector<Write, 1>> Writes;
};

} // namespace ptrfuzz::exec

#endif
