// Replays a witness, and keeps enough of its accesses to draw them.

#ifndef PTRFUZZ_ORACLE_ACCESSTRACE_H
#define PTRFUZZ_ORACLE_ACCESSTRACE_H

#include "oracle/Verdict.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

struct TracedAccess {
  /// How many accesses ran before it.
  uint64_t Number = 0;
  /// An instruction of the traced function: the access, or a call around it.
  const llvm::Instruction *Site = nullptr;
  /// Of the innermost loop around Site, from 0.
  std::optional<uint64_t> Iteration;
  Span Bytes;
  bool Write = false;
  /// Whether the run made the object, and so chose its address.
  bool Local = false;
  bool AtFault = false;
};

struct AccessTrace {
  /// All accesses of a short run. Of a long one: the first, the last, and those
  /// around the faults.
  std::vector<TracedAccess> Kept;
  uint64_t Total = 0;
  /// Whether the run ended without UB. If not, why.
  bool Defined = false;
  std::string Problem;

  bool complete() const { return Kept.size() == Total; }
};

/// Where the faults of \p Found fit several executions, those that lie closest
/// together are marked. Fails if \p F is not modelled.
llvm::Expected<AccessTrace>
traceAccesses(const llvm::Function &F, const Finding &Found, uint64_t MaxSteps);

/// Traces \p After, which a pass made of \p Before.
llvm::Expected<AccessTrace> traceOutput(const llvm::Function &Before,
                                        const llvm::Function &After,
                                        const Witness &Input,
                                        uint64_t MaxSteps);

} // namespace ptrfuzz

#endif
