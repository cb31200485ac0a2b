// Objects whose size, alignment or address is known, and pointers that wander
// to their ends and back. Most are not accessed, or only under a condition:
// what matters is what can be said of them.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// One that a parameter or a load promises.
static Value *promised(Builder &B, uint64_t Size, Align Alignment) {
  Argument *Ptr = B.addParameter(B.PtrTy, "known");
  auto Add = [&](Attribute::AttrKind Kind, uint64_t Value = 0) {
    B.addAttribute(Ptr, Attribute::get(B.getContext(), Kind, Value));
  };
  if (B.Rng.oneIn(6)) {
    LoadInst *Loaded = load(B, Ptr, B.PtrTy);
    addLoadFact(B, *Loaded);
    return Loaded;
  }
  if (!B.Rng.oneIn(4))
    Add(B.Rng.oneIn(3) ? Attribute::DereferenceableOrNull
                       : Attribute::Dereferenceable,
        Size);
  if (B.Rng.oneIn(2))
    Add(Attribute::Alignment, Alignment.value());
  if (B.Rng.oneIn(5))
    Add(Attribute::NonNull);
  if (B.Rng.oneIn(4))
    Add(Attribute::NoUndef);
  return Ptr;
}

static Value *object(Builder &B) {
  const uint64_t Size = B.Rng.pick({1, 4, 7, 8, 8, 16, 24, 32});
  const Align Alignment(B.Rng.pick({1, 4, 8, 16}));
  Type *Ty = ArrayType::get(B.getInt8Ty(), Size);
  const unsigned Space = B.PtrTy->getAddressSpace();
  switch (B.Rng.below(Space ? 3 : 6)) {
  case 0: {
    auto *G = new GlobalVariable(
        B.module(), Ty, false, GlobalValue::ExternalLinkage,
        B.Rng.oneIn(4) ? nullptr : Constant::getNullValue(Ty), "g", nullptr,
        GlobalValue::NotThreadLocal, Space);
    G->setAlignment(Alignment);
    return G;
  }
  case 1:
  case 2:
    return promised(B, Size, Alignment);
  case 3:
    return heapObject(B, B.Rng.pick({1, 2, 4}));
  default:
    return B.at(&B.function().front().front(), [&] {
      AllocaInst *Local = stackObject(B, Ty, "local");
      if (B.Rng.oneIn(3)) {
        Local->setAllocatedType(B.getInt8Ty());
        Local->setOperand(0, B.getInt32(Size));
      }
      Local->setAlignment(Alignment);
      B.CreateMemSet(Local, B.getInt8(0), Size, MaybeAlign());
      return Local;
    });
  }
}

static Value *anyPointer(Builder &B) {
  Value *Old =
      B.pickAvailable([&](Value *V) { return V->getType() == B.PtrTy; });
  return Old && !B.Rng.oneIn(3) ? Old : object(B);
}

static Value *moved(Builder &B, Value *Ptr) {
  Type *Ty = B.indexType();
  Value *Offset = integer(
      Ty, B.Rng.pick({1, 2, 4, 4, 7, 8, 8, 16, 24, 32, -1, -4, -8, -16, -24}));
  if (B.wants(Ingredient::ExtremeConstant))
    Offset = extremeConstant(B, Ty);
  else if (B.Rng.oneIn(5))
    Offset = B.CreateSelect(condition(B), Offset, integer(Ty, 4), "idx");
  else if (B.wants(Ingredient::SymbolicOffset))
    Offset = index(B);
  Value *Result = B.CreatePtrAdd(Ptr, Offset, "p");
  return B.Rng.oneIn(3) ? withFlags(B, Result) : Result;
}

static Value *derived(Builder &B, Value *Ptr) {
  Random &Rng = B.Rng;
  switch (Rng.below(12)) {
  case 0:
  case 1:
  case 2: {
    Value *Other =
        Rng.oneIn(8) ? Constant::getNullValue(B.PtrTy) : anyPointer(B);
    return fork(B, [&](unsigned N) {
      return N == 0 ? Ptr : Rng.oneIn(3) ? moved(B, Other) : Other;
    });
  }
  case 3:
    return B.CreateIntrinsic(
        Intrinsic::ptrmask, {B.PtrTy, B.indexType()},
        {Ptr, integer(B.indexType(), -Rng.pick({2, 8, 16, 64}))}, {}, "masked");
  case 4:
    return handBack(B, Ptr);
  case 5: {
    Value *Cell = B.at(&B.function().front().front(), [&] {
      return B.CreateAlloca(B.PtrTy, nullptr, "cell");
    });
    B.CreateStore(Ptr, Cell);
    if (Rng.oneIn(3))
      guard(B, condition(B), [&] { B.CreateStore(anyPointer(B), Cell); });
    return B.CreateLoad(B.PtrTy, Cell, "back");
  }
  default:
    return moved(B, Ptr);
  }
}

/// An access that may touch nothing, and still names an alignment.
static void emptyAccess(Builder &B, Value *Ptr) {
  const Align Alignment(B.Rng.pick({4, 16}));
  auto *Ty = FixedVectorType::get(B.getInt32Ty(), 2);
  if (B.Rng.oneIn(3)) {
    B.CreateMemSet(Ptr, B.getInt8(1), B.parameter(B.indexType(), "len"),
                   Alignment);
    return;
  }
  Value *Mask = B.CreateBitCast(B.parameter(B.getIntNTy(2), "lanes"),
                                FixedVectorType::get(B.getInt1Ty(), 2), "mask");
  if (B.Rng.oneIn(2))
    B.CreateMaskedStore(data(B, Ty), Ptr, Alignment, Mask);
  else
    B.CreateMaskedLoad(Ty, Ptr, Alignment, Mask, Constant::getNullValue(Ty),
                       "v");
}

/// Something from which more can be learnt of \p Ptr, or that lets it get out.
static void event(Builder &B, Value *Ptr) {
  Random &Rng = B.Rng;
  switch (Rng.below(7)) {
  case 0: {
    const auto [Name, Number] = Rng.pick<std::pair<const char *, int>>(
        {{"align", 4}, {"align", 16}, {"dereferenceable", 4}, {"nonnull", 0}});
    SmallVector<Value *> Operands{Ptr};
    if (Number)
      Operands.push_back(B.getInt64(Number));
    if (Name == StringRef("align") && Rng.oneIn(2))
      Operands.push_back(B.getInt64(Rng.pick({1, 4, 8})));
    B.CreateAssumption(B.getTrue(), OperandBundleDef(Name, Operands));
    return;
  }
  case 1:
    return emptyAccess(B, Ptr);
  case 2:
    return opaqueCall(B, Rng.oneIn(2));
  case 3:
    return bufferCall(B, Ptr, 1, Rng.oneIn(2));
  case 4:
    return output(B, Ptr);
  default:
    access(B, Ptr, Rng.oneIn(2));
  }
}

/// Loads from \p Ptr on in some iterations of a loop, which may be all safe.
static void walk(Builder &B, Value *Ptr) {
  countedLoop(B, [&] {
    Value *Index = arithmetic(B, resize(B, counterOf(B.loop()), B.indexType()));
    Value *At = B.CreateGEP(B.ElementTy, Ptr, Index, "p");
    guard(B, condition(B), [&] { load(B, At, B.ElementTy); });
  });
}

void buildKnownObjects(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::ConstantTripCount, 95},
             {Ingredient::DataExit, 10},
             {Ingredient::ExtremeConstant, 6},
             {Ingredient::Unaligned, 70},
             {Ingredient::NoAlias, 10},
             {Ingredient::Dereferenceable, 0},
             {Ingredient::Align, 0},
             {Ingredient::Atomic, 0},
             {Ingredient::NestedFork, 5},
             {Ingredient::HeaderPhi, 0}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 16, 32}));
  const bool AsksSize = Rng.oneIn(2);
  Value *Ptr = object(B);
  if (Rng.oneIn(3))
    event(B, Ptr);
  if (Rng.oneIn(2))
    access(B, Ptr, /*Write=*/!AsksSize && Rng.oneIn(2));
  if (Rng.oneIn(5))
    walk(B, Ptr);
  for (int64_t Left = Rng.between(1, 3); Left > 0; --Left)
    Ptr = derived(B, Ptr);
  Value *Condition =
      Rng.oneIn(3) ? B.CreateIsNotNull(Ptr, "any") : condition(B);
  guard(B, Condition, [&] {
    if (Rng.oneIn(3))
      event(B, Ptr);
    Value *V = load(B, Ptr, B.ElementTy);
    if (AsksSize)
      output(B, V);
  });
  addPromises(B);
  if (AsksSize) {
    // The oracle knows what a size may be only if it is returned as it is.
    while (Instruction *Read = B.pickInstruction(
               [](Instruction &I) { return isUnusedRead(&I); }))
      B.at(Read->getNextNode(), [&] { output(B, Read); });
    Value *Size = B.CreateIntrinsic(
        Intrinsic::objectsize, {B.getInt64Ty(), B.PtrTy},
        {Ptr, B.getInt1(Rng.oneIn(2)), B.getTrue(), B.getFalse()}, {}, "size");
    for (BasicBlock &Block : B.function())
      if (Instruction *End = Block.getTerminator(); isa<ReturnInst>(End)) {
        B.moveTo(End);
        B.moveTo(B.CreateRet(B.isAvailable(Size) ? Size : B.getInt64(0)));
        End->eraseFromParent();
      }
  } else {
    observeLoads(B);
  }
  B.finish();
}

} // namespace ptrfuzz::gen
