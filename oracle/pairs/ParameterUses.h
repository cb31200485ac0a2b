// What one run does with the pointer parameters of its entry function, as far
// as an attribute could promise otherwise. The run must tag all of them.

#ifndef PTRFUZZ_ORACLE_PAIRS_PARAMETERUSES_H
#define PTRFUZZ_ORACLE_PAIRS_PARAMETERUSES_H

#include "oracle/pairs/CalleeRights.h"

namespace ptrfuzz::exec {

class ParameterUses : public CalleeRights {
public:
  using CalleeRights::CalleeRights;

  void onAccess(const Access &A) override;
  void onCall(const Machine &M, const llvm::CallBase &Call,
              CallKind Kind) override;

  // The rest is for when \p M has ended.

  /// How a pointer that is based on \p A outlives the call, other than as its
  /// result. It is empty if none does.
  std::string whereKept(const Machine &M, const llvm::Argument &A) const;
  static bool returns(const Machine &M, const llvm::Argument &A);
  /// The accesses that are surely based on \p A, in order.
  std::vector<Access> accessesThrough(const Machine &M,
                                      const llvm::Argument &A) const;
  /// Whether an access of unknown basis has written the byte.
  bool isWrittenBlindly(uint64_t Address) const;
  /// An access by which another thread could be told something.
  const llvm::Instruction *synchronizer(const Machine &M) const;

private:
  /// With a write for each range that a call promises to initialize.
  std::vector<Access> Accesses;
};

} // namespace ptrfuzz::exec

#endif
