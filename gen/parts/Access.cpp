// Instructions that read or write memory.

#include "gen/parts/Parts.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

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
  if (B.wants(Ingredient::Unaligned))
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
  if (!Ty)
    Ty = FixedVectorType::get(B.getIntNTy(B.Rng.pick({8, 32})), 2);
  const unsigned Lanes = Ty->getNumElements();
  Type *MaskTy = FixedVectorType::get(B.getInt1Ty(), Lanes);
  Value *Mask =
      B.pickAvailable([&](Value *V) { return V->getType() == MaskTy; });
  if (B.Rng.oneIn(5))
    Mask = Constant::getAllOnesValue(MaskTy);
  else if (!Mask || B.Rng.oneIn(3))
    Mask = B.CreateBitCast(B.parameter(B.getIntNTy(Lanes), "lanes"), MaskTy,
                           "mask");
  if (Write)
    B.CreateMaskedStore(data(B, Ty), Ptr, Align(1), Mask);
  else
    B.CreateMaskedLoad(Ty, Ptr, Align(1), Mask, data(B, Ty), "v");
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
  else if (Write)
    store(B, Ptr, accessType(B))->setVolatile(Volatile);
  else
    load(B, Ptr, accessType(B))->setVolatile(Volatile);
}

/// The declaration of that name, which is made if it is missing or has another
/// type.
static Function *declare(Builder &B, const Twine &Name, FunctionType *Ty,
                         function_ref<void(Function &)> Describe) {
  Function *F = B.module().getFunction(Name.str());
  if (F && F->getFunctionType() == Ty && F->isDeclaration())
    return F;
  F = Function::Create(Ty, Function::ExternalLinkage, Name, B.module());
  F->setDoesNotThrow();
  Describe(*F);
  return F;
}

void bufferCall(Builder &B, Value *Ptr, uint64_t Size, bool Writes) {
  auto *Ty = FunctionType::get(B.getVoidTy(), B.PtrTy, false);
  Function *F =
      declare(B, Writes ? "fill_buffer" : "use_buffer", Ty, [&](Function &New) {
        New.addParamAttr(0, Attribute::getWithCaptureInfo(B.getContext(),
                                                          CaptureInfo::none()));
        if (!Writes)
          New.addParamAttr(0, Attribute::ReadOnly);
        if (B.Rng.oneIn(2))
          New.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
        if (B.Rng.oneIn(2))
          New.setWillReturn();
      });
  CallInst *Call = B.CreateCall(F, Ptr);
  if (B.Rng.oneIn(2))
    Call->addParamAttr(0, Attribute::NoAlias);
  if (B.wants(Ingredient::Dereferenceable))
    Call->addDereferenceableParamAttr(0, Size);
}

void opaqueCall(Builder &B, bool UseMemory) {
  struct Callee {
    StringRef Name;
    MemoryEffects Effects;
    bool TakesPointer;
    bool Returns;
  };
  const Callee Pure{"may_not_return", MemoryEffects::none(), false, false};
  const Callee Impure[] = {
      {"clobber", MemoryEffects::unknown(), false, false},
      {"escape", MemoryEffects::unknown(), true, true},
      {"read_any", MemoryEffects::readOnly(), false, true},
      {"read_arg", MemoryEffects::argMemOnly(ModRefInfo::Ref), true, true},
      {"write_arg", MemoryEffects::argMemOnly(ModRefInfo::Mod), true, true},
      {"update_hidden", MemoryEffects::inaccessibleMemOnly(), false, false}};
  // A second call of one function may be redundant.
  const Callee *Old = find_if(
      Impure, [&](const Callee &C) { return B.module().getFunction(C.Name); });
  const bool Again = Old != std::end(Impure) && B.Rng.oneIn(2);
  const Callee &C = !UseMemory ? Pure : Again ? *Old : B.Rng.pick(Impure);

  SmallVector<Value *, 1> Arguments;
  SmallVector<Type *, 1> Types;
  if (C.TakesPointer) {
    Arguments.push_back(address(B));
    Types.push_back(B.PtrTy);
  }
  const bool HasResult = UseMemory && C.Effects.onlyReadsMemory();
  auto *Ty = FunctionType::get(HasResult ? B.getInt32Ty() : B.getVoidTy(),
                               Types, false);
  Function *F = declare(B, C.Name, Ty, [&](Function &New) {
    if (C.Effects != MemoryEffects::unknown())
      New.setMemoryEffects(C.Effects);
    if (C.Returns)
      New.setWillReturn();
  });
  B.CreateCall(F, Arguments, HasResult ? "v" : "");
}

} // namespace ptrfuzz::gen
