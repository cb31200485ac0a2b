// The integer expressions that addresses are made of.

#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

Value *withFlags(Builder &B, Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !isa<GetElementPtrInst, OverflowingBinaryOperator>(I))
    return V;
  // By default, the flags that clang gives to signed arithmetic.
  bool Signed = true;
  bool InBounds = true;
  bool Unsigned = false;
  if (B.wants(isa<GetElementPtrInst>(I) ? Ingredient::BareGEPs
                                        : Ingredient::BareSums)) {
    Signed = InBounds = false;
  } else if (B.wants(Ingredient::MixedFlags)) {
    Signed = B.Rng.oneIn(2);
    InBounds = Signed && B.Rng.oneIn(2);
    Unsigned = B.Rng.oneIn(2);
  } else if (B.wants(Ingredient::NoFlags)) {
    Signed = InBounds = false;
  }
  // A step down would always break nuw.
  const auto *Last = dyn_cast<ConstantInt>(I->operands().end()[-1]);
  if ((Last && Last->isNegative()) || I->getOpcode() == Instruction::Sub)
    Unsigned = false;

  if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    GEPNoWrapFlags Flags;
    if (Signed)
      Flags = InBounds ? GEPNoWrapFlags::inBounds()
                       : GEPNoWrapFlags::noUnsignedSignedWrap();
    if (Unsigned)
      Flags |= GEPNoWrapFlags::noUnsignedWrap();
    GEP->setNoWrapFlags(Flags);
  } else {
    I->setHasNoSignedWrap(Signed);
    I->setHasNoUnsignedWrap(Unsigned);
  }
  return V;
}

Value *resize(Builder &B, Value *V, Type *Ty) {
  Value *Cast = B.CreateIntCast(V, Ty, !B.wants(Ingredient::ZeroExtend), "ext");
  if (Cast != V && isa<ZExtInst>(Cast) && B.wants(Ingredient::MixedFlags))
    cast<Instruction>(Cast)->setNonNeg(B.Rng.oneIn(2));
  return Cast;
}

static Value *addConstant(Builder &B, Value *V) {
  Type *Ty = V->getType();
  // In a wide type, an extreme offset would leave every object.
  const bool Extreme =
      Ty->getIntegerBitWidth() <= 16 && B.wants(Ingredient::ExtremeConstant);
  Value *Offset = Extreme ? extremeConstant(B, Ty) : smallConstant(B, Ty);
  return withFlags(B, B.CreateAdd(V, Offset, "idx"));
}

static Value *addSymbol(Builder &B, Value *V) {
  Value *Offset = B.parameter(V->getType(), "k");
  const auto Opcode = B.Rng.pick({Instruction::Add, Instruction::Sub});
  return withFlags(B, B.CreateBinOp(Opcode, V, Offset, "idx"));
}

static Value *scale(Builder &B, Value *V) {
  Type *Ty = V->getType();
  if (B.Rng.oneIn(3))
    return withFlags(B,
                     B.CreateShl(V, integer(Ty, B.Rng.between(1, 3)), "idx"));
  Value *Factor = integer(Ty, B.Rng.pick({2, 2, 3, 3, 4, 5, 6, 7, 12}));
  return withFlags(B, B.CreateMul(V, Factor, "idx"));
}

static Value *negate(Builder &B, Value *V) {
  Type *Ty = V->getType();
  Value *From = integer(Ty, B.Rng.pick({0, 0, 7, 100}));
  if (B.Rng.oneIn(4))
    From = B.parameter(Ty, "n");
  return withFlags(B, B.CreateSub(From, V, "back"));
}

static Value *scaleBySymbol(Builder &B, Value *V) {
  Value *Stride = B.parameter(V->getType(), "stride");
  // LoopAccessAnalysis versions a bare stride to 1, but not an expression.
  if (B.Rng.oneIn(2))
    Stride = B.beforeLoop(
        [&] { return B.Rng.pick({addConstant, scale, addSymbol})(B, Stride); });
  return withFlags(B, B.CreateMul(V, Stride, "idx"));
}

static Value *scaleHugely(Builder &B, Value *V) {
  Value *Product = B.CreateMul(V, extremeConstant(B, V->getType()), "idx");
  return B.Rng.oneIn(3) ? withFlags(B, Product) : Product;
}

static Value *scaleByZero(Builder &B, Value *V) {
  return B.CreateMul(V, integer(V->getType(), 0), "idx");
}

static Value *repeat(Builder &B, Value *V) {
  Value *Again = B.Rng.oneIn(2) ? scale(B, V) : V;
  return withFlags(B, B.CreateAdd(V, Again, "idx"));
}

static Value *scramble(Builder &B, Value *V) {
  const auto [Opcode, Operand] =
      B.Rng.pick<std::pair<Instruction::BinaryOps, int>>(
          {{Instruction::LShr, 1},
           {Instruction::AShr, 2},
           {Instruction::UDiv, 3},
           {Instruction::URem, 3},
           {Instruction::And, 1},
           {Instruction::And, 7},
           {Instruction::And, -2},
           {Instruction::Or, 1},
           {Instruction::Or, 4},
           {Instruction::Xor, 1}});
  Value *Result =
      B.CreateBinOp(Opcode, V, integer(V->getType(), Operand), "idx");
  // With this flag an `or` is a sum, and is analysed as one.
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(Result))
    Or->setIsDisjoint(B.Rng.oneIn(2));
  return Result;
}

static Value *clamp(Builder &B, Value *V) {
  const Intrinsic::ID Kind = B.Rng.pick(
      {Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax});
  return B.CreateBinaryIntrinsic(Kind, V, uniformIndex(B, V->getType()), {},
                                 "idx");
}

/// Goes through a narrower type, perhaps with a sum there.
static Value *truncate(Builder &B, Value *V) {
  IntegerType *Narrow = narrowType(B);
  if (Narrow->getBitWidth() >= V->getType()->getIntegerBitWidth())
    return V;
  Value *Low = B.CreateTrunc(V, Narrow, "low");
  return resize(B, B.Rng.oneIn(2) ? addConstant(B, Low) : Low, V->getType());
}

Value *arithmetic(Builder &B, Value *V) {
  static constexpr std::pair<Ingredient, Value *(*)(Builder &, Value *)>
      Steps[] = {{Ingredient::NonAffine, scramble},
                 {Ingredient::Clamp, clamp},
                 {Ingredient::Truncation, truncate},
                 {Ingredient::Scale, scale},
                 {Ingredient::SymbolicStride, scaleBySymbol},
                 {Ingredient::HugeStride, scaleHugely},
                 {Ingredient::ZeroStride, scaleByZero},
                 {Ingredient::NegativeStride, negate},
                 {Ingredient::RepeatedIndex, repeat},
                 {Ingredient::SymbolicOffset, addSymbol},
                 {Ingredient::ConstantOffset, addConstant}};
  const size_t First = B.Rng.below(std::size(Steps));
  for (size_t I = 0; I < std::size(Steps); ++I) {
    const auto &[Needs, Apply] = Steps[(First + I) % std::size(Steps)];
    if (B.wants(Needs))
      V = Apply(B, V);
  }
  return V;
}

Value *uniformIndex(Builder &B, Type *Ty) {
  if (B.Rng.oneIn(2))
    return B.parameter(Ty, "k");
  return B.Rng.oneIn(3) ? integer(Ty, 0) : smallConstant(B, Ty);
}

Value *indexSeed(Builder &B) {
  Type *Ty = B.wants(Ingredient::NarrowIndex) ? narrowType(B) : B.indexType();
  Value *Counter = counterOf(B.loop());
  Value *Seed = Counter ? Counter : B.parameter(Ty, "k");
  if (B.wants(Ingredient::Gather)) {
    Value *Table = base(B);
    Value *Slot = B.CreateInBoundsGEP(Ty, Table, Seed, "slot");
    return load(B, Slot, Ty);
  }
  if (!Counter)
    return Seed;
  if (Ty != B.indexType())
    Seed = resize(B, Seed, Ty);

  Value *Row = counterOf(B.loop()->getParentLoop());
  if (!Row || B.Rng.oneIn(4))
    return Seed;
  Row = B.beforeLoop([&] {
    Value *Length = integer(Seed->getType(), B.Rng.pick({1, 3, 16, 100, -8}));
    return withFlags(
        B, B.CreateMul(resize(B, Row, Seed->getType()), Length, "row"));
  });
  return withFlags(B, B.CreateAdd(Row, Seed, "idx"));
}

Value *index(Builder &B) {
  Value *V = indexSeed(B);
  // Arithmetic before the extension wraps early; after it, it does not.
  if (B.Rng.oneIn(3))
    V = resize(B, V, B.indexType());
  return resize(B, arithmetic(B, V), B.indexType());
}

} // namespace ptrfuzz::gen
