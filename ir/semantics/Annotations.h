// What attributes and metadata say about one value. Parameters, results and
// loads have the same rules under different spellings.

#ifndef PTRFUZZ_IR_SEMANTICS_ANNOTATIONS_H
#define PTRFUZZ_IR_SEMANTICS_ANNOTATIONS_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Instructions.h"

namespace ptrfuzz {

struct Annotations {
  // A value that breaks one of these becomes poison.
  bool NonNull = false;
  llvm::Align Alignment;
  /// It lies in at least one range of each list.
  llvm::SmallVector<llvm::SmallVector<llvm::ConstantRange, 1>, 0> Ranges;
  llvm::FPClassTest NoFPClass = llvm::fcNone;

  // Breaking one of these is UB.
  bool NoUndef = false;
  uint64_t Dereferenceable = 0;
  uint64_t DereferenceableOrNull = 0;

  bool empty() const;

  static Annotations of(const llvm::Argument &A);
  static Annotations of(const llvm::LoadInst &Load);
  static Annotations ofResult(const llvm::Function &F);
  static Annotations ofResult(const llvm::CallBase &Call,
                              bool WithCallee = true);
  static Annotations ofArgument(const llvm::CallBase &Call, unsigned Index);

private:
  void add(llvm::AttributeSet Set, const llvm::DataLayout &DL);
  void addAllocation(const llvm::CallBase &Call);
  void addMetadata(const llvm::Instruction &I);
};

/// What a function's attributes allow it to do through a pointer parameter.
llvm::ModRefInfo allowedThrough(const llvm::Argument &A);

} // namespace ptrfuzz

#endif
