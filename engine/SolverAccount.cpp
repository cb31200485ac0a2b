#include "engine/SolverAccount.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz {

/// The most that is saved, in the incomes of so many programs.
static constexpr int64_t SavedIncomes = 50;

/// Whether a witness may need numbers that only a solver finds.
static bool computesAddresses(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    return (GEP && !GEP->hasAllConstantIndices()) ||
           (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy());
  });
}

bool SolverAccount::allows(const Function &F, int64_t Income) {
  const bool Worthy = computesAddresses(F);
  const int64_t Most = SavedIncomes * Income;
  // Savings are limited, or a quiet spell would pay for a long stall.
  Balance = std::min(Balance + (Income / (Worthy ? 1 : 8)), Most);
  // A loop takes as long as many other programs, so it waits for savings.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return Balance > (Worthy && BackEdges.empty() ? 0 : Most / 2);
}

} // namespace ptrfuzz
