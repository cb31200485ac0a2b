// Objects, and addresses within them.

#include "gen/parts/Parts.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool isIndexedGEP(const Instruction &I) {
  return isa<GetElementPtrInst>(I) && I.getNumOperands() > 1 &&
         I.getOperand(1)->getType()->isIntegerTy();
}

static Value *pointerParameter(Builder &B) {
  const auto Count = count_if(
      B.parameters(), [&](Argument *A) { return A->getType() == B.PtrTy; });
  if (Count >= 6)
    return B.pickAvailable(
        [&](Value *V) { return isa<Argument>(V) && V->getType() == B.PtrTy; });
  return B.addParameter(B.PtrTy, Twine(static_cast<char>('a' + Count)));
}

AllocaInst *stackObject(Builder &B, Type *Ty, const Twine &Name) {
  AllocaInst *Object = B.CreateAlloca(Ty, nullptr, Name);
  // addPromises() ends it.
  if (B.wants(Ingredient::Lifetimes))
    B.CreateLifetimeStart(Object);
  return Object;
}

static Value *local(Builder &B) {
  return B.at(&B.function().getEntryBlock().front(), [&] {
    // It starts initialised, since the original may not depend on undef.
    if (B.Rng.oneIn(2)) {
      Value *Cell = stackObject(B, B.ElementTy, "cell");
      store(B, Cell, B.ElementTy);
      return Cell;
    }
    Type *Ty = ArrayType::get(B.ElementTy, B.Rng.pick({2, 4, 16}));
    Value *Array = stackObject(B, Ty, "array");
    B.CreateMemSet(Array, B.getInt8(0), B.layout().getTypeAllocSize(Ty),
                   MaybeAlign());
    return Array;
  });
}

static Value *global(Builder &B) {
  Type *Ty = ArrayType::get(B.ElementTy, B.Rng.pick({1, 8, 64, 256}));
  return new GlobalVariable(
      B.module(), Ty, /*isConstant=*/false, GlobalValue::ExternalLinkage,
      Constant::getNullValue(Ty), "g", nullptr, GlobalValue::NotThreadLocal,
      B.PtrTy->getAddressSpace());
}

static Value *constantTable(Builder &B) {
  SmallVector<uint8_t> Bytes(B.Rng.pick({8, 64}));
  for (uint8_t &Byte : Bytes)
    Byte = B.Rng.below(4);
  Constant *Content = ConstantDataArray::get(B.getContext(), Bytes);
  auto *Table = new GlobalVariable(
      B.module(), Content->getType(), /*isConstant=*/true,
      GlobalValue::ExternalLinkage, Content, "table", nullptr,
      GlobalValue::NotThreadLocal, B.PtrTy->getAddressSpace());
  Table->setAlignment(Align(16));
  return Table;
}

static Value *object(Builder &B) {
  if (B.wants(Ingredient::SharedBase))
    if (Value *Old = B.pickAvailable([&](Value *V) {
          return V->getType() == B.PtrTy &&
                 isa<Argument, AllocaInst, LoadInst, CallInst>(V);
        }))
      return Old;
  if (B.wants(Ingredient::Alloca) &&
      B.PtrTy->getAddressSpace() == B.layout().getAllocaAddrSpace())
    return local(B);
  if (B.wants(Ingredient::Heap) && B.PtrTy->getAddressSpace() == 0)
    return heapObject(B, B.Rng.pick({1, 4, 16}));
  if (B.wants(Ingredient::ConstantTable))
    return constantTable(B);
  if (B.wants(Ingredient::Global)) {
    for (GlobalVariable &G : B.module().globals())
      if (G.getType() == B.PtrTy && B.Rng.oneIn(2))
        return &G;
    return global(B);
  }
  Value *Ptr = pointerParameter(B);
  return B.wants(Ingredient::LoadedPointer) ? load(B, Ptr, B.PtrTy) : Ptr;
}

/// Leaves the object and comes back, which only a GEP without flags may do.
static Value *detour(Builder &B, Value *Ptr) {
  Value *Out = nullptr;
  Value *Back = nullptr;
  if (B.Rng.oneIn(2)) {
    ConstantInt *Distance = extremeConstant(B, B.indexType());
    Out = Distance;
    Back = B.getInt(-Distance->getValue());
  } else {
    Out = B.parameter(B.indexType(), "k");
    Back = B.CreateNeg(Out, "neg");
  }
  return B.CreatePtrAdd(B.CreatePtrAdd(Ptr, Out, "away"), Back, "p");
}

static Value *disguise(Builder &B, Value *Ptr) {
  if (B.wants(Ingredient::Detour))
    Ptr = detour(B, Ptr);
  if (B.wants(Ingredient::HandedBack))
    Ptr = handBack(B, Ptr);
  if (!B.wants(Ingredient::PtrMask))
    return Ptr;
  if (B.Rng.oneIn(2))
    Ptr = neighbour(B, Ptr);
  Value *Mask = integer(B.indexType(), -B.Rng.pick({2, 4, 8, 16, 64}));
  return B.CreateIntrinsic(Intrinsic::ptrmask, {B.PtrTy, B.indexType()},
                           {Ptr, Mask}, {}, "masked");
}

Value *base(Builder &B) {
  return B.beforeLoop([&] { return disguise(B, object(B)); });
}

Value *element(Builder &B, Value *Base, Value *Index) {
  Type *Ty = B.ElementTy;
  SmallVector<Value *, 2> Indices{Index};
  if (B.wants(Ingredient::ByteOffset)) {
    Ty = B.getInt8Ty();
  } else if (B.wants(Ingredient::AggregateIndex)) {
    if (B.Rng.oneIn(2))
      Ty = ArrayType::get(Ty, B.Rng.pick({2, 3}));
    else
      Ty = StructType::get(B.getContext(), {B.getInt16Ty(), Ty});
    Indices.push_back(B.getInt32(B.Rng.below(2)));
  } else if (B.wants(Ingredient::MixedWidths) && B.Rng.oneIn(2)) {
    Ty = anyType(B);
  }
  return withFlags(B, B.CreateGEP(Ty, Base, Indices, "p"));
}

Value *plusBytes(Builder &B, Value *Ptr, Value *Bytes, const Twine &Name) {
  return withFlags(B, B.CreatePtrAdd(Ptr, Bytes, Name));
}

Value *freshAddress(Builder &B) {
  Value *Base = base(B);
  if (B.wants(Ingredient::BareBase))
    return Base;
  if (!B.loop() ? B.Rng.oneIn(3) : B.wants(Ingredient::InvariantAddress))
    return B.beforeLoop(
        [&] { return element(B, Base, uniformIndex(B, B.indexType())); });
  if (B.loop() && B.wants(Ingredient::PointerInduction))
    return carry(B, Base, "walk", [&](Value *Walk) {
      Value *Step = B.Rng.oneIn(2) ? integer(B.indexType(), 1)
                                   : smallConstant(B, B.indexType());
      Value *Next = element(B, Walk, Step);
      Next->setName("walk.next");
      return Next;
    });
  return element(B, Base, index(B));
}

Value *usedAddress(Builder &B) {
  Instruction *Access = B.pickInstruction([&](Instruction &I) {
    Value *Ptr = getLoadStorePointerOperand(&I);
    return Ptr && Ptr->getType() == B.PtrTy && B.isAvailable(Ptr);
  });
  return Access ? getLoadStorePointerOperand(Access) : nullptr;
}

Value *neighbour(Builder &B, Value *Ptr) {
  Type *Ty = B.indexType();
  if (!B.wants(Ingredient::SymbolicOffset))
    return element(B, Ptr, smallConstant(B, Ty));
  Value *Distance = B.parameter(Ty, "k");
  return element(B, Ptr, B.Rng.oneIn(2) ? arithmetic(B, Distance) : Distance);
}

/// Takes the constant out of `gep Base, ext(X + C)`, into a GEP of its own.
/// Null if \p GEP has another form.
static Value *distribute(Builder &B, GetElementPtrInst &GEP) {
  using namespace PatternMatch;
  Value *Index = GEP.getOperand(1);
  Value *X = nullptr;
  ConstantInt *C = nullptr;
  if (!match(Index, m_ZExtOrSExtOrSelf(m_Add(m_Value(X), m_ConstantInt(C)))))
    return nullptr;
  const unsigned Width = Index->getType()->getIntegerBitWidth();
  APInt Offset = C->getValue().sext(Width);
  // This is the address in the runs in which a narrow sum wraps.
  if (C->getBitWidth() < Width && B.wants(Ingredient::ExtremeConstant)) {
    const APInt Period = APInt::getOneBitSet(Width, C->getBitWidth());
    Offset += C->isNegative() ? Period : -Period;
  }
  Type *Ty = GEP.getSourceElementType();
  X = B.CreateIntCast(X, Index->getType(), !isa<ZExtInst>(Index), "ext");
  Value *Part = withFlags(B, B.CreateGEP(Ty, GEP.getPointerOperand(), X, "p"));
  return withFlags(B, B.CreateGEP(Ty, Part, B.getInt(Offset), "p"));
}

Value *respell(Builder &B, Value *Ptr) {
  auto *GEP = dyn_cast<GetElementPtrInst>(Ptr);
  if (!GEP)
    return disguise(B, Ptr);
  Type *Ty = GEP->getSourceElementType();
  if (GEP->getNumIndices() == 1 && !Ty->isScalableTy() && B.Rng.oneIn(2)) {
    if (Value *Split = distribute(B, *GEP))
      return Split;
    Value *Index = GEP->getOperand(1);
    const auto Size = static_cast<int64_t>(B.layout().getTypeAllocSize(Ty));
    if (Size > 1 && Index->getType() == B.indexType()) {
      ConstantInt *Factor = integer(Index->getType(), Size);
      if (const auto *C = dyn_cast<ConstantInt>(Index))
        Index = B.getInt(C->getValue() * Factor->getValue());
      else
        Index = withFlags(B, B.CreateMul(Index, Factor, "bytes"));
      return withFlags(B, B.CreatePtrAdd(GEP->getPointerOperand(), Index, "p"));
    }
  }
  Instruction *Copy = B.Insert(GEP->clone(), "p");
  return GEP->getNoWrapFlags().getRaw() ? withFlags(B, Copy) : Copy;
}

Value *address(Builder &B) {
  Value *Used = usedAddress(B);
  if (Used && B.wants(Ingredient::Neighbour))
    return disguise(B, neighbour(B, Used));
  if (Used && B.wants(Ingredient::SamePointer))
    return B.Rng.oneIn(3) ? respell(B, Used) : Used;
  return freshAddress(B);
}

} // namespace ptrfuzz::gen
