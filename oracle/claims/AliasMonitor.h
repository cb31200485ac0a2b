// Holds one run against alias, mod/ref and clobber claims.

#ifndef PTRFUZZ_ORACLE_CLAIMS_ALIASMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_ALIASMONITOR_H

#include "ir/claims/Claims.h"
#include "oracle/claims/LoopMonitor.h"

namespace ptrfuzz::exec {

class AliasMonitor {
public:
  /// \p LI has the loops of the entry function.
  AliasMonitor(const Claims &Made, const llvm::LoopInfo &LI, Violations &Log)
      : Made(Made), All(Made.Aliases), Log(Log), Calls({{&LI}}) {}

  void onBlock(const llvm::BasicBlock &Block);
  void onEnter(const llvm::CallBase &Call);
  void onLeave() { Calls.pop_back(); }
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

  /// A call of a function that has not returned.
  struct Activation {
    /// Null until it is needed, or if the function has no markers.
    const llvm::LoopInfo *Loops = nullptr;
    /// The call that it is in, unless it is the innermost.
    const llvm::Instruction *Waiting = nullptr;
    /// When each loop header last ran.
    llvm::DenseMap<const llvm::BasicBlock *, uint64_t> Headers{0};
    llvm::DenseMap<const llvm::Instruction *, Execution> Executions{0};

    bool isCurrent(const llvm::Instruction &Site, const Execution &Last) const;
  };

  void checkSite(const Access &A, Activation &In);
  void checkPair(const AliasClaim &Claim, const Access &Earlier,
                 const Access &Now);
  void checkClobber(const llvm::CallBase &Point, const Access &Read,
                    uint64_t Began);
  /// Adds what can be said only of two accesses of the entry function.
  std::function<Finding()> placed(std::function<Finding()> Explain,
                                  const Access &Earlier,
                                  const Access &Now) const;

  const Claims &Made;
  const AliasClaims &All;
  Violations &Log;
  uint64_t Time = 0;
  llvm::SmallVector<Activation, 1> Calls;
  /// When each `point` last ran.
  llvm::DenseMap<const llvm::CallBase *, uint64_t> Passed;
  /// The distinct accesses of each site in the whole run.
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<Access, 1>> Ever;
  /// The latest writes to each 8-byte word.
  llvm::DenseMap<uint64_t, llvm::SmallVector<Write, 1>> Writes;
};

} // namespace ptrfuzz::exec

#endif
