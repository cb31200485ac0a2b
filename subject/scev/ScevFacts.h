// Writes what ScalarEvolution says as `holds` markers.
//
// A fact about a value is checked where the value is made, and only if that is
// not poison. LLVM's flags promise more: that they hold wherever the operands
// exist. But an expression is shared by all values that have it, so a flag that
// is taken from one is still held against the others.

#ifndef PTRFUZZ_SUBJECT_SCEV_SCEVFACTS_H
#define PTRFUZZ_SUBJECT_SCEV_SCEVFACTS_H

#include "subject/Subject.h"
#include "subject/scev/ScevText.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Dominators.h"

namespace ptrfuzz {

class ScevFacts {
public:
  enum class Count : uint8_t { Exact, AtMost, ExactOrZero };

  /// Gives each way out of a loop a block of its own.
  explicit ScevFacts(Answer &A);

  /// With the flags of its parts. The trees have been settled.
  void expression(llvm::Instruction &I, const ScevTree &T);
  void range(llvm::Instruction &I, const llvm::ConstantRange &R,
             llvm::StringRef Text);
  /// What \p I last was when its loop is left.
  void exitValue(llvm::Instruction &I, const ScevTree &T);
  /// Of back edges.
  void count(const llvm::Loop &L, Count How, const ScevTree &T,
             llvm::StringRef Text);
  void tripMultiple(const llvm::Loop &L, uint64_t Factor, llvm::StringRef Text);

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;

private:
  /// A wrong fact makes those of higher ranks wrong too.
  enum Rank : uint8_t {
    Counts,
    MaxCounts,
    Flags,
    Expressions,
    Ranges,
    ExitValues
  };

  /// False if nothing can follow \p I, or if \p T has what is not known there.
  bool moveBehind(llvm::Instruction &I, const ScevTree *T = nullptr);
  bool isAvailable(const ScevTree &T) const;
  /// \p Owner is the value whose flags are checked on the way, if any.
  llvm::Value *write(const ScevTree &T, llvm::Instruction *Owner);
  void checkFlag(const ScevTree &T, llvm::ArrayRef<llvm::Value *> Operands,
                 llvm::SCEV::NoWrapFlags Flag, llvm::Instruction &Owner);
  llvm::Value *asInteger(llvm::Value *V);
  void holds(Rank R, llvm::Value *Condition,
             llvm::ArrayRef<llvm::Value *> Shown, const llvm::Twine &Kind,
             const llvm::Value &About, const llvm::Twine &Text);

  Answer &A;
  ScevBuilder Out;
  llvm::IRBuilderBase &B = Out.Builder;
  llvm::DenseMap<const llvm::Loop *, llvm::SmallVector<llvm::BasicBlock *, 2>>
      Exits;
  /// The instruction that each value's facts stand ahead of.
  llvm::DenseMap<const llvm::Instruction *, llvm::Instruction *> Followers;
  /// The latest value for each text and type.
  llvm::DenseMap<std::pair<llvm::StringRef, llvm::Type *>, llvm::Value *>
      Written;
};

} // namespace ptrfuzz

#endif
