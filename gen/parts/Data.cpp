// Types, constants, and the values that flow from loads to stores and results.

#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool isDataType(Type *Ty) {
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return !Ty->isPtrOrPtrVectorTy() && isDataType(Vector->getElementType());
  return Ty->isIntegerTy() || Ty->isFloatingPointTy() || Ty->isPointerTy();
}

Type *anyType(Builder &B) {
  if (B.wants(Ingredient::PaddedType)) {
    if (B.module().getTargetTriple().isX86() && B.Rng.oneIn(5))
      return Type::getX86_FP80Ty(B.getContext());
    Type *Odd = B.getIntNTy(B.Rng.pick({6, 23, 24, 24, 48}));
    // A vector has no padding between its lanes, although an array has.
    return Odd->isIntegerTy(48) && B.Rng.oneIn(2)
               ? FixedVectorType::get(B.getIntNTy(24), 2)
               : Odd;
  }
  if (B.wants(Ingredient::PointerType))
    return B.PtrTy;
  Type *Scalar =
      B.wants(Ingredient::FloatType)
          ? B.Rng.pick({B.getFloatTy(), B.getFloatTy(), B.getDoubleTy()})
          : B.getIntNTy(B.Rng.pick({8, 16, 32, 32, 64}));
  if (B.wants(Ingredient::VectorType))
    return FixedVectorType::get(Scalar, B.Rng.pick({2, 2, 3, 4, 4}));
  return Scalar;
}

IntegerType *narrowType(Builder &B) {
  const unsigned Half = std::max(B.indexType()->getBitWidth() / 2, 8U);
  return B.getIntNTy(B.Rng.pick({8U, 16U, Half, Half}));
}

ConstantInt *integer(Type *Ty, int64_t Value) {
  return ConstantInt::get(
      Ty->getContext(),
      APInt(64, Value, true).sextOrTrunc(Ty->getIntegerBitWidth()));
}

ConstantInt *smallConstant(Builder &B, Type *Ty) {
  return integer(
      Ty, B.Rng.pick({1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 16, -1, -1, -2, -3, -4}));
}

ConstantInt *extremeConstant(Builder &B, Type *Ty) {
  const unsigned Width = Ty->getIntegerBitWidth();
  // Times a stride of 3, 6 or 12, this wraps to less than that stride.
  if (B.Rng.oneIn(12))
    return B.getInt(APInt(64, 3).zextOrTrunc(Width).multiplicativeInverse());
  // The top bits wrap once scaled by an element's size.
  const unsigned Bit =
      B.Rng.pick({Width - 1, Width - 1, Width - 2, Width - 2, Width - 3,
                  Width - 4, Width / 2, (Width / 2) - 1});
  APInt Value = APInt::getOneBitSet(Width, Bit % Width);
  if (B.Rng.oneIn(3))
    Value.negate();
  Value +=
      integer(Ty, B.Rng.pick({-4, -2, -1, -1, 0, 0, 1, 1, 2, 4}))->getValue();
  return B.getInt(Value);
}

Value *convert(Builder &B, Value *V, Type *Ty) {
  if (V->getType() == Ty)
    return V;
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return B.CreateVectorSplat(Vector->getNumElements(),
                               convert(B, V, Ty->getScalarType()), "all");
  if (const auto *Vector = dyn_cast<FixedVectorType>(V->getType()))
    return convert(B,
                   B.CreateExtractElement(
                       V, B.Rng.below(Vector->getNumElements()), "lane"),
                   Ty);
  // Floats move as bits: arithmetic would leave NaN payloads open.
  auto BitsOf = [&](Type *T) {
    return B.getIntNTy(B.layout().getTypeSizeInBits(T));
  };
  V = B.CreateBitOrPointerCast(V, BitsOf(V->getType()), "bits");
  return B.CreateBitCast(B.CreateZExtOrTrunc(V, BitsOf(Ty), "conv"), Ty, "fp");
}

static Constant *dataConstant(Builder &B, Type *Ty) {
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
    SmallVector<Constant *> Lanes(Vector->getNumElements());
    for (Constant *&Lane : Lanes)
      Lane = dataConstant(B, Ty->getScalarType());
    return ConstantVector::get(Lanes);
  }
  const int64_t Value = B.Rng.between(1, 99);
  if (Ty->isFloatingPointTy())
    return ConstantFP::get(Ty, static_cast<double>(Value));
  // Bytes that differ tell a wrong offset or byte order from the right one.
  return integer(Ty, B.wants(Ingredient::MixedWidths)
                         ? Value + 0x0807060504030200
                         : Value);
}

bool isUnusedRead(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  return I && I->use_empty() && isa<LoadInst, CallInst, AtomicRMWInst>(I) &&
         I->mayReadFromMemory() && isDataType(I->getType());
}

Value *data(Builder &B, Type *Ty) {
  if (Ty->isPointerTy()) {
    Value *Ptr = B.pickAvailable([&](Value *V) { return V->getType() == Ty; });
    return Ptr ? Ptr : Constant::getNullValue(Ty);
  }
  // Outside loops a load is worth more in the result, where nothing hides it.
  Value *Read =
      B.loop() || B.Rng.oneIn(4) ? B.pickAvailable(isUnusedRead) : nullptr;
  if (Read) {
    Value *V = convert(B, Read, Ty);
    if (!Ty->isIntOrIntVectorTy() || B.wants(Ingredient::PlainCopy))
      return V;
    Value *Other = B.pickAvailable([&](Value *O) {
      return O != V && O->getType() == Ty && isUnusedRead(O);
    });
    return B.CreateAdd(V, Other ? Other : dataConstant(B, Ty), "w");
  }
  if (!B.Rng.oneIn(Ty->isVectorTy() ? 2 : 4))
    return dataConstant(B, Ty);

  Type *Scalar = Ty->getScalarType();
  Value *V = B.parameter(Scalar, "x");
  // With flags this may be poison, which memory has to keep byte by byte.
  if (Scalar->isIntegerTy() && B.Rng.oneIn(2))
    V = withFlags(B, B.CreateAdd(V, dataConstant(B, Scalar), "w"));
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return V;
  const uint64_t Lane = B.Rng.below(Vector->getNumElements());
  return B.CreateInsertElement(dataConstant(B, Ty), V, Lane, "vec");
}

void output(Builder &B, Value *V) {
  storeValue(B, B.addParameter(B.PtrTy, "out"), V);
}

/// Uses \p Read in a way that a pass may fold into it.
static Value *consume(Builder &B, Value *Read) {
  Type *Ty = Read->getType();
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (Ty->isPointerTy() || B.Rng.oneIn(4))
    return Read;
  if (Vector && B.Rng.oneIn(3)) {
    Value *Lane = B.parameter(B.indexType(), "k");
    Lane = B.CreateURem(Lane, integer(B.indexType(), Vector->getNumElements()),
                        "idx");
    return B.CreateExtractElement(Read, Lane, "lane");
  }
  if (Ty->isIntegerTy() && B.Rng.oneIn(2))
    return B.CreateLShr(
        Read, B.Rng.below(divideCeil(Ty->getIntegerBitWidth(), 8)) * 8, "high");
  Type *ConditionTy = CmpInst::makeCmpResultType(Ty);
  Value *Condition =
      B.pickAvailable([&](Value *V) { return V->getType() == ConditionTy; });
  if (!Condition)
    Condition = B.parameter(B.getInt1Ty(), "cond");
  return B.CreateSelect(Condition, Read, dataConstant(B, Ty), "kept");
}

/// A type that loses little of any of \p Reads.
static Type *resultType(Builder &B, ArrayRef<Instruction *> Reads) {
  if (Reads.size() == 1 && !Reads[0]->getType()->isVectorTy())
    return Reads[0]->getType();
  uint64_t Bits = 0;
  for (const Instruction *Read : Reads)
    Bits = std::max<uint64_t>(
        Bits, B.layout().getTypeSizeInBits(Read->getType()->getScalarType()));
  return B.getIntNTy(std::min<uint64_t>(Bits, 64));
}

/// Adds \p V to the returned value, or makes it that if there is none.
static void addToResult(Builder &B, ReturnInst *&Return, Value *V) {
  Value *Old = Return->getReturnValue();
  auto IsZero = [](Value *X) {
    return isa<Constant>(X) && cast<Constant>(X)->isNullValue();
  };
  if (Old && IsZero(V))
    return;
  B.moveTo(Return);
  if (Old && !IsZero(Old)) {
    Type *Ty = Old->getType();
    Type *Bits = B.getIntNTy(Ty->getPrimitiveSizeInBits());
    Old = B.CreateBitCast(Old, Bits, "bits");
    V = B.CreateBitCast(V, Bits, "bits");
    V = B.CreateBitCast(B.CreateAdd(Old, V, "sum"), Ty, "fp");
  }
  ReturnInst *New = B.CreateRet(V);
  B.moveTo(New);
  std::exchange(Return, New)->eraseFromParent();
}

void observeLoads(Builder &B) {
  Function &F = B.function();
  // A load whose only users are dead is unused too.
  for (BasicBlock &Block : reverse(F))
    for (Instruction &I : make_early_inc_range(reverse(Block)))
      if (I.use_empty() &&
          isa<BinaryOperator, CastInst, GetElementPtrInst>(I) &&
          &I != B.cursor())
        I.eraseFromParent();
  SmallVector<Instruction *> Reads;
  SmallVector<ReturnInst *> Returns;
  for (Instruction &I : instructions(F))
    if (isUnusedRead(&I))
      Reads.push_back(&I);
    else if (auto *Return = dyn_cast<ReturnInst>(&I))
      Returns.push_back(Return);
  Type *Ty = F.getReturnType();
  // Other conventions, such as that of GPU kernels, may allow no result. Nor do
  // callers expect one.
  if (Reads.empty() ||
      (Ty->isVoidTy() &&
       (F.getCallingConv() != CallingConv::C || !F.use_empty())))
    return;
  if (Ty->isVoidTy())
    Ty = resultType(B, Reads);
  else if (!isDataType(Ty) || Ty->isPointerTy())
    return;

  for (Instruction *Read : Reads) {
    // A pass that folds a load into a late use may move it across writes.
    const bool Late = B.wants(Ingredient::LateUse);
    B.moveTo(Late ? Read->getParent()->getTerminator() : Read->getNextNode());
    Value *Used = Late ? consume(B, Read) : Read;
    // Paths that go round the load see zero.
    SSAUpdater Paths;
    Paths.Initialize(Ty, "seen");
    Paths.AddAvailableValue(&F.getEntryBlock(), Constant::getNullValue(Ty));
    Paths.AddAvailableValue(Read->getParent(), convert(B, Used, Ty));
    for (ReturnInst *&Return : Returns)
      addToResult(B, Return, Paths.GetValueAtEndOfBlock(Return->getParent()));
  }
}

} // namespace ptrfuzz::gen
