#include "triage/reduce/edits/Counting.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptrfuzz::reduce {

bool isInduction(const PHINode &Phi, const Loop &L) {
  const BasicBlock *Latch = L.getLoopLatch();
  const auto *Next =
      Latch ? dyn_cast<Instruction>(Phi.getIncomingValueForBlock(Latch))
            : nullptr;
  return Next &&
         (isa<GetElementPtrInst>(Next) ||
          Next->getOpcode() == Instruction::Add ||
          Next->getOpcode() == Instruction::Sub) &&
         count(Next->operand_values(), &Phi) == 1 &&
         all_of(Next->operand_values(), [&](const Value *V) {
           return V == &Phi || L.isLoopInvariant(V);
         });
}

/// The counters that go into \p V, or nothing if more than those does.
static std::optional<unsigned> countersIn(const Value *V, const Loop &L,
                                          unsigned Depth) {
  if (L.isLoopInvariant(V))
    return 0;
  const auto &I = *cast<Instruction>(V);
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return I.getParent() == L.getHeader() && isInduction(*Phi, L)
               ? std::optional(1U)
               : std::nullopt;
  if (Depth == 0 ||
      !isa<ICmpInst, GetElementPtrInst, CastInst, OverflowingBinaryOperator>(I))
    return std::nullopt;
  unsigned Sum = 0;
  for (const Value *Part : I.operand_values()) {
    const std::optional<unsigned> Count = countersIn(Part, L, Depth - 1);
    if (!Count || (Sum && *Count && I.getOpcode() == Instruction::Mul))
      return std::nullopt;
    Sum += *Count;
  }
  return Sum;
}

bool isCountedExit(const BasicBlock &Exiting, const Loop &L) {
  constexpr unsigned MaxDepth = 5;
  const auto *Branch = dyn_cast<BranchInst>(Exiting.getTerminator());
  return Branch && isa<ICmpInst>(Branch->getCondition()) &&
         countersIn(Branch->getCondition(), L, MaxDepth).value_or(0) > 0;
}

} // namespace ptrfuzz::reduce
