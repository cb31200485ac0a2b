// Writes SCEV expressions and predicates as plain IR.
//
// LLVM's own expander will not do. It reuses the program's instructions and
// changes their flags, and it has bugs of its own that would be blamed on the
// analysis. What is written here has no flags, and changes nothing that is
// there.

#ifndef PTRFUZZ_SUBJECT_SCEV_SCEVWRITER_H
#define PTRFUZZ_SUBJECT_SCEV_SCEVWRITER_H

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"

namespace ptrfuzz {

/// The operations of SCEV, on operands that have been written.
class ScevBuilder {
public:
  /// Writes ahead of \p Position.
  explicit ScevBuilder(llvm::Instruction *Position) : Builder(Position) {}

  llvm::Value *add(llvm::Value *A, llvm::Value *B);
  llvm::Value *divide(llvm::Value *Dividend, llvm::Value *Divisor);
  /// \p Kind is one of the minima and maxima.
  llvm::Value *extreme(llvm::SCEVTypes Kind, llvm::Value *A, llvm::Value *B);
  /// The number of the iteration that \p L is in, as an i64.
  llvm::Value *counterOf(const llvm::Loop *L);
  /// Whether a recurrence takes \p Count steps without the wraps that \p Flags
  /// rule out.
  llvm::Value *staysInRange(llvm::Value *Start, llvm::Value *Step,
                            llvm::Value *Count,
                            llvm::SCEVWrapPredicate::IncrementWrapFlags Flags);

  llvm::IRBuilder<> Builder;
  /// Whether a division by zero or by poison yields poison. If not, it yields
  /// some number, as in the checks that LLVM writes.
  bool DivisionMayPoison = false;

private:
  llvm::DenseMap<const llvm::Loop *, llvm::Value *> Counters;
};

class ScevWriter : public ScevBuilder {
public:
  /// Writes ahead of \p Position.
  ScevWriter(llvm::ScalarEvolution &SE, llvm::Instruction *Position)
      : ScevBuilder(Position), SE(SE) {}

  llvm::Value *write(const llvm::SCEV *S);

  /// \p CountOf gives the largest number of back edges that a loop may take,
  /// all of which a wrap predicate covers.
  llvm::Value *
  write(const llvm::SCEVPredicate &P,
        llvm::function_ref<const llvm::SCEV *(const llvm::Loop *)> CountOf);

  /// The first thing that could not be written, if any.
  std::string Unwritable;

private:
  llvm::Value *writeNew(const llvm::SCEV *S);
  llvm::Value *writeRecurrence(const llvm::SCEVAddRecExpr &Recurrence);

  llvm::ScalarEvolution &SE;
  llvm::DenseMap<const llvm::SCEV *, llvm::Value *> Written;
};

} // namespace ptrfuzz

#endif
