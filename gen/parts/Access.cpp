// Instructions that read or write memory.

#include "gen/parts/Parts.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool isAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && isDataType(getLoadStoreType(&I));
}

void moveNearAccess(Builder &B) {
  Instruction *Access = B.pickInstruction(isAccess);
  if (Access && !B.Rng.oneIn(5))
    B.moveTo(B.Rng.oneIn(2) ? Access : Access->getNextNode());
  else
    B.moveAnywhere();
}

Type *accessType(Builder &B) {
  return B.wants(Ingredient::MixedWidths) ? anyType(B) : B.ElementTy;
}

/// The alignment, up to \p Most, that \p Ptr has whenever its objects have it.
static Align keptAlignment(const DataLayout &DL, const Value *Ptr, Align Most,
                           unsigned Depth = 6) {
  if (Depth == 0)
    return Most;
  if (isa<AllocaInst, GlobalVariable>(Ptr))
    return std::min(Most, Ptr->getPointerAlignment(DL));
  const auto *I = dyn_cast<Instruction>(Ptr);
  if (!I || isa<LoadInst>(I))
    return Most;
  if (isa<GetElementPtrInst>(I))
    for (auto It = gep_type_begin(I); It != gep_type_end(I); ++It)
      Most =
          It.isStruct()
              ? std::min(Most, DL.getABITypeAlign(It.getIndexedType()))
              : commonAlignment(
                    Most, It.getSequentialElementStride(DL).getKnownMinValue());
  for (const Value *Operand : I->operands())
    if (Operand->getType() == Ptr->getType())
      Most = keptAlignment(DL, Operand, Most, Depth - 1);
  return Most;
}

static Align alignment(Builder &B, const Value *Ptr, Type *Ty) {
  // Only accesses that are not aligned to their size can overlap in part.
  if (B.wants(Ingredient::Unaligned) || B.wants(Ingredient::MixedAlignments))
    return Align(1);
  const DataLayout &DL = B.layout();
  return keptAlignment(DL, Ptr,
                       std::min(DL.getABITypeAlign(Ty->getScalarType()),
                                DL.getABITypeAlign(B.ElementTy)));
}

LoadInst *load(Builder &B, Value *Ptr, Type *Ty) {
  return B.CreateAlignedLoad(Ty, Ptr, alignment(B, Ptr, Ty), "v");
}

StoreInst *store(Builder &B, Value *Ptr, Type *Ty) {
  return storeValue(B, Ptr, data(B, Ty));
}

StoreInst *storeValue(Builder &B, Value *Ptr, Value *V) {
  return B.CreateAlignedStore(V, Ptr, alignment(B, Ptr, V->getType()));
}

static void maskedAccess(Builder &B, Value *Ptr, bool Write) {
  auto *Ty = dyn_cast<FixedVectorType>(B.ElementTy);
  if (!Ty) {
    // It mostly stands in for an access of one element.
    const uint64_t Half = B.layout().getTypeAllocSizeInBits(B.ElementTy) / 2;
    const bool Fits = is_contained({8U, 16U, 32U}, Half) && !B.Rng.oneIn(4);
    Ty =
        FixedVectorType::get(B.getIntNTy(Fits ? Half : B.Rng.pick({8, 32})), 2);
  }
  const unsigned Lanes = Ty->getNumElements();
  Type *MaskTy = FixedVectorType::get(B.getInt1Ty(), Lanes);
  Value *Mask =
      B.pickAvailable([&](Value *V) { return V->getType() == MaskTy; });
  if (B.Rng.oneIn(5))
    Mask = Constant::getAllOnesValue(MaskTy);
  else if (!Mask || B.Rng.oneIn(3))
    Mask = B.CreateBitCast(B.parameter(B.getIntNTy(Lanes), "lanes"), MaskTy,
                           "mask");
  Value *Data = data(B, Ty);
  if (!B.wants(Ingredient::ScatteredLanes)) {
    if (Write)
      B.CreateMaskedStore(Data, Ptr, Align(1), Mask);
    else
      B.CreateMaskedLoad(Ty, Ptr, Align(1), Mask, Data, "v");
  } else if (B.PtrTy->getAddressSpace() == 0 && B.Rng.oneIn(2)) {
    if (Write)
      B.CreateMaskedCompressStore(Data, Ptr, Align(1), Mask);
    else
      B.CreateMaskedExpandLoad(Ty, Ptr, Align(1), Mask, Data, "v");
  } else {
    SmallVector<Constant *> Steps(Lanes);
    for (Constant *&Step : Steps)
      Step = integer(B.indexType(), B.Rng.between(-1, 2));
    Value *Each = withFlags(B, B.CreateGEP(Ty->getElementType(), Ptr,
                                           ConstantVector::get(Steps), "each"));
    if (Write)
      B.CreateMaskedScatter(Data, Each, Align(1), Mask);
    else
      B.CreateMaskedGather(Ty, Each, Align(1), Mask, Data, "v");
  }
}

static void atomicAccess(Builder &B, Value *Ptr, bool Write) {
  Type *Ty = B.ElementTy;
  if (!Ty->isIntegerTy() ||
      !is_contained({8U, 16U, 32U}, Ty->getIntegerBitWidth()))
    Ty = B.getInt32Ty();
  const Align Whole(Ty->getIntegerBitWidth() / 8);
  const AtomicOrdering Order = B.Rng.pick(
      {AtomicOrdering::Unordered, AtomicOrdering::Unordered,
       AtomicOrdering::Monotonic, AtomicOrdering::SequentiallyConsistent});
  if (!Write)
    return B.CreateAlignedLoad(Ty, Ptr, Whole, "v")->setAtomic(Order);
  Value *Data = data(B, Ty);
  if (Order == AtomicOrdering::Unordered || B.Rng.oneIn(2))
    B.CreateAlignedStore(Data, Ptr, Whole)->setAtomic(Order);
  else
    B.CreateAtomicRMW(B.Rng.pick({AtomicRMWInst::Xchg, AtomicRMWInst::Add}),
                      Ptr, Data, Whole, Order)
        ->setName("v");
}

static void memoryIntrinsic(Builder &B, Value *Ptr, bool Write) {
  const auto Size =
      static_cast<int64_t>(B.layout().getTypeAllocSize(B.ElementTy));
  Value *Length = integer(
      B.indexType(), B.Rng.pick<int64_t>({1, Size, Size, Size + 1, 2 * Size}));
  if (B.wants(Ingredient::SymbolicOffset))
    Length = B.parameter(B.indexType(), "len");
  if (Write && B.Rng.oneIn(2)) {
    B.CreateMemSet(Ptr, B.getInt8(B.Rng.below(4)), Length, MaybeAlign());
    return;
  }
  Value *Other = freshAddress(B);
  B.CreateMemTransferInst(B.Rng.pick({Intrinsic::memcpy, Intrinsic::memmove}),
                          Write ? Ptr : Other, MaybeAlign(),
                          Write ? Other : Ptr, MaybeAlign(), Length);
}

void access(Builder &B, Value *Ptr, bool Write) {
  const bool Volatile = B.wants(Ingredient::Volatile);
  if (B.wants(Ingredient::Masked))
    maskedAccess(B, Ptr, Write);
  else if (B.wants(Ingredient::MemIntrinsic))
    memoryIntrinsic(B, Ptr, Write);
  else if (B.wants(Ingredient::Atomic))
    atomicAccess(B, Ptr, Write);
  else if (Write)
    store(B, Ptr, accessType(B))->setVolatile(Volatile);
  else
    load(B, Ptr, accessType(B))->setVolatile(Volatile);
}

void readBackLocals(Builder &B) {
  SmallVector<const Value *> Written;
  for (Instruction &I : instructions(B.function()))
    if (isa<StoreInst>(I) && B.at(&I, [&] { return B.loop(); }))
      getUnderlyingObjects(getLoadStorePointerOperand(&I), Written);
  for (Instruction &I : B.function().getEntryBlock()) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || !is_contained(Written, Local))
      continue;
    // Most loops start at the first element, and some one further.
    const bool Second =
        Local->getAllocatedType()->isArrayTy() && B.Rng.oneIn(4);
    load(B, Second ? B.CreateConstGEP1_32(B.ElementTy, Local, 1, "p") : Local,
         B.ElementTy);
  }
}

} // namespace ptrfuzz::gen
