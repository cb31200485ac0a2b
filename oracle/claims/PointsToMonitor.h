// Holds one run against points-to sets and the targets of calls.

#ifndef PTRFUZZ_ORACLE_CLAIMS_POINTSTOMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_POINTSTOMONITOR_H

#include "oracle/claims/Violations.h"
#include "oracle/exec/Machine.h"

namespace ptrfuzz::exec {

class PointsToMonitor {
public:
  explicit PointsToMonitor(Violations &Log) : Log(Log) {}

  void onMarker(const Machine &M, const llvm::CallBase &Call,
                llvm::ArrayRef<Row> Operands);

private:
  Violations &Log;
  /// The `object` markers that have named each object of the run.
  llvm::DenseMap<ObjectId, llvm::SmallVector<const llvm::CallBase *, 1>> Names;
};

} // namespace ptrfuzz::exec

#endif
