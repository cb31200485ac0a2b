// An instruction costs about 100. What is rare costs more than what can stand
// in for it, even if that takes an instruction more.

#include "triage/reduce/Edits.h"
#include "triage/reduce/edits/Counting.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static uint64_t costOf(const Type *Ty) {
  if (Ty->isVoidTy() || Ty->isIntegerTy(1) || Ty->isIntegerTy(8) ||
      Ty->isLabelTy())
    return 0;
  if (Ty->isPointerTy())
    return Ty->getPointerAddressSpace() ? 8 : 0;
  if (Ty->isIntegerTy(64))
    return 1;
  if (Ty->isIntegerTy())
    return isPowerOf2_32(Ty->getIntegerBitWidth())
               ? 2 + Ty->getIntegerBitWidth() / 128
               : 6;
  return Ty->isArrayTy() ? 4 : 8;
}

static uint64_t costOf(const Use &U) {
  if (isa<UndefValue>(U))
    return 1000;
  if (isa<ConstantExpr>(U))
    return 250;
  const auto *C = dyn_cast<ConstantInt>(U);
  // A use of an instruction keeps it alive.
  if (!C)
    return isa<Instruction>(U) ? 4 : 0;
  const APInt &N = C->getValue();
  const unsigned Bits = N.getSignificantBits();
  if (N.ule(1) || (isa<StoreInst>(U.getUser()) && Bits <= 8))
    return 0;
  return Bits <= 16 ? Bits / 2 + N.isNegative() + !N.isPowerOf2()
                    : 20 + Bits / 8 + !N.isPowerOf2();
}

static uint64_t costOf(AttributeList Attributes) {
  uint64_t Cost = 0;
  for (const AttributeSet &Set : Attributes)
    Cost += 5 * Set.getNumAttributes();
  return Cost;
}

static uint64_t costOfAccess(const Instruction &I, const DataLayout &DL) {
  Type *Ty = getLoadStoreType(&I);
  const bool Padded = DL.getTypeSizeInBits(Ty) != DL.getTypeAllocSizeInBits(Ty);
  return (!Ty->isIntegerTy() || Padded ? 150 : 0) + costOf(Ty) +
         (getLoadStoreAlignment(&I) > 1) + 20 * (I.isVolatile() + I.isAtomic());
}

static uint64_t costOf(const Instruction &I, const DataLayout &DL) {
  uint64_t Cost = 100 + costOf(I.getType()) + (I.getDebugLoc() ? 1 : 0);
  for (const Use &U : I.operands())
    Cost += costOf(U);
  SmallVector<std::pair<unsigned, MDNode *>> Nodes;
  I.getAllMetadataOtherThanDebugLoc(Nodes);
  Cost += 20 * Nodes.size() + popcount(I.getRawSubclassOptionalData());
  if (isa<LoadInst, StoreInst>(I))
    Cost += costOfAccess(I, DL) + (isa<LoadInst>(I) ? 10 : 0);
  else if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    Cost += 10 * GEP->getNumIndices() + costOf(GEP->getSourceElementType()) +
            (GEP->getOperand(GEP->getNumIndices())->getType()->isIntegerTy(64)
                 ? 0
                 : 10);
  else if (const auto *Call = dyn_cast<CallBase>(&I))
    Cost += 400 + costOf(Call->getAttributes()) + (5 * Call->isTailCall()) +
            (Call->isIndirectCall() ? 200 : 0);
  else if (isa<AllocaInst>(I))
    Cost += 100;
  else if (isa<PHINode, SelectInst>(I))
    Cost += 20 * I.getNumOperands();
  else if (I.isTerminator())
    Cost += 50 * I.getNumSuccessors() + (isa<SwitchInst>(I) ? 200 : 0);
  return Cost;
}

/// A loop that ends at once, or counts in an odd way, shows a bug to nobody.
/// Its counter should be wide, so that it does not wrap, and its end a
/// parameter.
static uint64_t costOf(const Loop &L) {
  uint64_t Cost = 0;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (Phi.getType()->isIntegerTy() && !Phi.getType()->isIntegerTy(1)) {
      Cost += Phi.getType()->isIntegerTy(64) ? 0 : 30;
      Cost += all_of(Phi.incoming_values(),
                     [&](const Value *V) {
                       return V == &Phi || L.isLoopInvariant(V);
                     })
                  ? 400
                  : 0;
    }
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  bool Counts = false;
  for (const BasicBlock *Block : Exiting) {
    const Value *Test = Block->getTerminator()->getOperand(0);
    if (isCountedExit(*Block, L)) {
      Counts = true;
      Cost += isa<Constant>(cast<ICmpInst>(Test)->getOperand(1)) ? 15 : 0;
    } else {
      Cost += isa<Constant>(Test) ? 1500 : 300;
    }
  }
  return Cost + (Counts ? 0 : 600);
}

static uint64_t costOfInitializer(const Constant &C) {
  if (!isa<ConstantAggregate>(C))
    return C.isNullValue() ? 0 : C.getType()->isPointerTy() ? 30 : 1;
  uint64_t Cost = 0;
  for (const Value *Member : C.operand_values())
    Cost += costOfInitializer(*cast<Constant>(Member));
  return Cost;
}

uint64_t costOf(const Module &M) {
  const Triple &Target = M.getTargetTriple();
  uint64_t Cost = 200 * M.global_size() + M.named_metadata_size() +
                  !M.getDataLayoutStr().empty();
  if (!Target.empty())
    Cost += Target.getArch() == Triple::x86_64 ? 10 : 50;
  Cost += 300 * M.alias_size();
  for (const GlobalVariable &G : M.globals())
    Cost += G.hasInitializer() ? costOfInitializer(*G.getInitializer()) : 0;
  for (const Function &F : M) {
    Cost += F.isIntrinsic() ? 0 : costOf(F.getAttributes());
    for (const Argument &A : F.args())
      Cost += 10 + costOf(A.getType());
    SmallSet<uint64_t, 4> Widths;
    for (const Instruction &I : instructions(F)) {
      Cost += costOf(I, M.getDataLayout());
      if (isa<LoadInst, StoreInst>(I))
        Widths.insert(M.getDataLayout()
                          .getTypeStoreSize(getLoadStoreType(&I))
                          .getKnownMinValue());
    }
    Cost += 120 * Widths.size();
    if (F.isDeclaration())
      continue;
    Cost += F.use_empty() || F.getReturnType()->isVoidTy() ? 0 : 10;
    const LoopInfo Loops{DominatorTree(const_cast<Function &>(F))};
    for (const Loop *L : Loops.getLoopsInPreorder())
      Cost += costOf(*L);
  }
  return Cost;
}

} // namespace ptrfuzz::reduce
