#include "ir/semantics/Scalable.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ptrfuzz {

/// RISC-V allows registers of 65,536 bits, in units of 64.
static constexpr unsigned LargestVScale = 1024;

static bool dependsOnVScale(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && isExpanded(Call->getIntrinsicID()))
    return true;
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    if (GEP->getSourceElementType()->isScalableTy())
      return true;
  if (const auto *Alloca = dyn_cast<AllocaInst>(&I))
    return Alloca->getAllocatedType()->isScalableTy();
  return I.getType()->isScalableTy() ||
         any_of(I.operand_values(),
                [](const Value *V) { return V->getType()->isScalableTy(); });
}

static bool hasScalableSignature(const Function &F) {
  return !F.isIntrinsic() && any_of(F.getFunctionType()->subtypes(),
                                    [](Type *T) { return T->isScalableTy(); });
}

bool dependsOnVScale(const Function &F) {
  const Module &M = *F.getParent();
  return any_of(M,
                [](const Function &Each) {
                  return any_of(instructions(Each), [](const Instruction &I) {
                    return dependsOnVScale(I);
                  });
                }) &&
         none_of(M, hasScalableSignature);
}

SmallVector<unsigned> vscalesOf(const Function &F) {
  const Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  const uint64_t Least = Range.isValid() ? Range.getVScaleRangeMin() : 1;
  const uint64_t Most =
      (Range.isValid() ? Range.getVScaleRangeMax() : std::nullopt)
          .value_or(std::max<uint64_t>(Least, LargestVScale));
  SmallVector<unsigned> All;
  for (uint64_t Each = Least; Each <= Most; Each *= 2)
    All.push_back(Each);
  return All;
}

namespace {
class Fixer final : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  explicit Fixer(unsigned VScale) : VScale(VScale) {}

  Type *remapType(Type *T) override {
    if (!T->isScalableTy())
      return T;
    if (const auto *Vector = dyn_cast<ScalableVectorType>(T))
      return FixedVectorType::get(
          Vector->getElementType(),
          SaturatingMultiply(Vector->getMinNumElements(), VScale));
    if (T->isArrayTy())
      return ArrayType::get(remapType(T->getArrayElementType()),
                            T->getArrayNumElements());
    if (const auto *Struct = dyn_cast<StructType>(T))
      return StructType::get(T->getContext(), remapTypes(Struct->elements()),
                             Struct->isPacked());
    return T;
  }

  Value *materialize(Value *V) override {
    SmallVector<Type *> Overloads;
    if (auto *F = dyn_cast<Function>(V);
        F && Intrinsic::getIntrinsicSignature(F, Overloads))
      return Intrinsic::getOrInsertDeclaration(
          F->getParent(), F->getIntrinsicID(), remapTypes(Overloads));
    auto *C = dyn_cast<Constant>(V);
    if (!C || !isa<ScalableVectorType>(C->getType()) || isa<UndefValue>(C))
      return nullptr;
    Constant *Lane = C->getSplatValue();
    return Lane ? ConstantVector::getSplat(
                      cast<VectorType>(remapType(C->getType()))
                          ->getElementCount(),
                      Lane)
                : nullptr;
  }

private:
  SmallVector<Type *> remapTypes(ArrayRef<Type *> Types) {
    return map_to_vector(Types, [&](Type *T) { return remapType(T); });
  }

  unsigned VScale;
};
} // namespace

/// The position of a scalable part in a vector counts in units of vscale.
static void scalePosition(IntrinsicInst &Call, unsigned VScale) {
  const bool Inserts = Call.getIntrinsicID() == Intrinsic::vector_insert;
  if ((!Inserts && Call.getIntrinsicID() != Intrinsic::vector_extract) ||
      !(Inserts ? Call.getArgOperand(1) : &Call)->getType()->isScalableTy())
    return;
  Use &Position = Call.getArgOperandUse(Call.arg_size() - 1);
  Position = ConstantInt::get(Position->getType(),
                              cast<ConstantInt>(Position)->getValue() * VScale);
}

Program withVScale(const Function &Entry, unsigned VScale) {
  Program Copy = Program::copy(Entry);
  Fixer Fix(VScale);
  ValueToValueMapTy Done;
  ValueMapper Mapper(Done, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges,
                     &Fix, &Fix);
  // An instruction's operands must have their own types until it is looked at.
  std::vector<Instruction *> Affected;
  for (Function &F : *Copy.Owner)
    for (Instruction &I : instructions(F)) {
      if (dependsOnVScale(I))
        Affected.push_back(&I);
      if (auto *Call = dyn_cast<IntrinsicInst>(&I))
        scalePosition(*Call, VScale);
    }
  for (Instruction *I : Affected) {
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(I);
    const bool Splats = Shuffle && I->getType()->isScalableTy();
    Mapper.remapInstruction(*I);
    if (Splats)
      Shuffle->setShuffleMask(SmallVector<int>(
          cast<FixedVectorType>(I->getType())->getNumElements(),
          Shuffle->getMaskValue(0)));
  }
  for (Instruction *I : Affected)
    if (auto *Call = dyn_cast<IntrinsicInst>(I);
        Call && isExpanded(Call->getIntrinsicID()))
      expand(*Call, VScale);
  return Copy;
}

} // namespace ptrfuzz
