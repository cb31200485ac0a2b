// Holds one run against the claims about values and pointers.

#ifndef PTRFUZZ_ORACLE_CLAIMS_VALUEMONITOR_H
#define PTRFUZZ_ORACLE_CLAIMS_VALUEMONITOR_H

#include "ir/claims/ValueClaims.h"
#include "oracle/claims/Violations.h"
#include "oracle/exec/Machine.h"

namespace ptrfuzz::exec {

BrokenClaim identityOf(const ValueClaim &Claim);

class ValueMonitor {
public:
  ValueMonitor(const ValueClaims &All, Violations &Log);

  void onAccess(const Access &A);
  void onMarker(const Machine &M, const ValueClaim &Claim,
                llvm::ArrayRef<Row> Operands);

private:
  /// How the object of the first operand has got out. Empty if it has not.
  std::string captureOf(const Machine &M, llvm::ArrayRef<Row> Operands) const;
  void report(const ValueClaim &Claim, std::function<std::string()> Evidence);

  Violations &Log;
  bool WatchesStores;
  /// Some of the bytes that have been written, with their objects.
  llvm::MapVector<uint64_t, ObjectId> Written;
  /// Of the `holds` markers that are reported.
  uint64_t LowestRank = UINT64_MAX;
};

} // namespace ptrfuzz::exec

#endif
