// The loads and stores of a loop, and the markers that stand ahead of them.

#ifndef PTRFUZZ_SUBJECT_LAA_LOOPACCESSES_H
#define PTRFUZZ_SUBJECT_LAA_LOOPACCESSES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace ptrfuzz {

class LoopAccesses {
public:
  explicit LoopAccesses(const llvm::Loop &L);

  /// The allocation size of the accessed type.
  static uint64_t bitsOf(const llvm::Instruction &Access);
  /// How many of the widest accessed type fit a vector of that width.
  uint64_t lanesIn(uint64_t Bits) const;

  /// Writes `within` and `exempt` from the tables below.
  void writeMarkers() const;

  llvm::SmallVector<llvm::Instruction *> All;
  /// By pointer.
  llvm::DenseMap<const llvm::Value *, llvm::SmallSetVector<unsigned, 2>>
      GroupsOf;
  /// The groups that are in a check.
  llvm::SmallDenseSet<unsigned> Checked;
  llvm::DenseMap<const llvm::Instruction *, unsigned> Exemptions;

private:
  llvm::Value *
  isChecked(llvm::Value *Pointer, llvm::SmallSetVector<unsigned, 4> &Groups,
            llvm::DenseMap<llvm::Value *, llvm::Value *> &Seen) const;

  const llvm::Loop &L;
};

} // namespace ptrfuzz

#endif
