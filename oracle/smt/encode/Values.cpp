// Constants, and the operations that need no memory.

#include "oracle/smt/encode/Encoder.h"

using namespace llvm;

namespace ptrfuzz::smt {

Row Encoder::poison(Type *Ty) {
  Row Result;
  for (Type *Leaf : leafTypes(Ty))
    Result.push_back(W.scalar(Leaf, T.constant(widthOf(Leaf, DL), 0),
                              T.truth(true), W.noObject()));
  return Result;
}

Row Encoder::valueOf(const Value &V) {
  if (const auto *C = dyn_cast<Constant>(&V))
    return constant(*C);
  // Only a block that cannot run leaves its values unset.
  auto Known = Values.find(&V);
  return Known == Values.end() ? poison(V.getType()) : Known->second;
}

Row Encoder::constant(const Constant &C) {
  Type *Ty = C.getType();
  if (const auto *Alias = dyn_cast<GlobalAlias>(&C))
    return constant(*Alias->getAliasee());
  if (const auto *G = dyn_cast<GlobalObject>(&C))
    return {W.global(*G)};
  if (isa<PoisonValue>(C))
    return poison(Ty);
  if (isa<ConstantExpr>(C)) {
    SmallVector<Row, 3> In;
    for (const Value *Operand : C.operand_values())
      In.push_back(valueOf(*Operand));
    return compute(cast<Operator>(C), In);
  }
  if (Ty->isAggregateType() || Ty->isVectorTy()) {
    Row Result;
    for (unsigned I = 0; Result.size() < leafCount(Ty); ++I)
      Result.append(constant(*C.getAggregateElement(I)));
    return Result;
  }

  Term Bits = T.constant(widthOf(Ty, DL), 0);
  Provenance From = W.noObject();
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    Bits = T.constant(Integer->getValue());
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    Bits = T.constant(Float->getValue().bitcastToAPInt());
  } else if (isa<UndefValue>(C)) {
    W.Approximate = true;
    // Each use may see other bits. Poison covers that and one value does not,
    // but only a pass's output may be taken for worse than it is.
    if (Options.Original && W.unsetIsPoison().isTrue())
      return poison(Ty);
    Bits = T.fresh(Bits.width());
    if (Options.Original)
      return {W.scalar(Ty, Bits, W.unsetIsPoison(), From)};
  } else if (NullPointerIsDefined(&F, Ty->getPointerAddressSpace())) {
    W.Approximate = true;
    From = W.anyObject(Ty->getPointerAddressSpace());
  }
  return {W.scalar(Ty, Bits, T.truth(false), From)};
}

Term Encoder::overflows(unsigned Opcode, Term A, Term B, bool Signed) {
  unsigned Width = A.width();
  if (Opcode == Instruction::Shl && !B.isConstant())
    return !eq(binary(Signed ? Instruction::AShr : Instruction::LShr,
                      binary(Opcode, A, B), B),
               A);
  auto Widen = [&](Term X) {
    return Signed ? sext(X, 2 * Width + 2) : zext(X, 2 * Width + 2);
  };
  Term Left = Widen(A);
  return !fits(binary(Opcode, Left, Widen(B)), Width, Signed);
}

Scalar Encoder::integerBinary(const Operator &O, const Scalar &Left,
                              const Scalar &Right) {
  unsigned Opcode = O.getOpcode();
  Term A = Left.Bits;
  Term B = Right.Bits;
  Scalar Out{binary(Opcode, A, B), Left.Poison || Right.Poison};
  auto PoisonIf = [&](Term Broken) { Out.Poison = Out.Poison || Broken; };

  bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  if (Instruction::isIntDivRem(Opcode))
    undefinedIf(isZero(require(Right)));
  if (Signed)
    undefinedIf(eq(B, B.like(-1)) &&
                (Left.Poison ||
                 eq(A, T.constant(APInt::getSignedMinValue(A.width())))));
  if (Instruction::isShift(Opcode))
    PoisonIf(!ult(B, B.like(A.width())));

  if (const auto *Flags = dyn_cast<OverflowingBinaryOperator>(&O)) {
    if (Flags->hasNoSignedWrap())
      PoisonIf(overflows(Opcode, A, B, true));
    if (Flags->hasNoUnsignedWrap())
      PoisonIf(overflows(Opcode, A, B, false));
  } else if (O.hasPoisonGeneratingFlags()) {
    // `disjoint` and `exact` both say that something is zero.
    if (Instruction::isShift(Opcode))
      PoisonIf(!eq(binary(Instruction::Shl, Out.Bits, B), A));
    else
      PoisonIf(!isZero(binary(Opcode == Instruction::Or ? Instruction::And
                              : Signed                  ? Instruction::SRem
                                                        : Instruction::URem,
                              A, B)));
    if (Opcode == Instruction::Or)
      Out.Bits = A + B;
  }
  return Out;
}

static Scalar compare(const ICmpInst &I, const Scalar &Left,
                      const Scalar &Right) {
  Term A = Left.Bits;
  Term B = Right.Bits;
  Term Poison = Left.Poison || Right.Poison;
  if (I.hasSameSign())
    Poison = Poison || !eq(slt(A, A.like(0)), slt(B, B.like(0)));
  CmpInst::Predicate Test = I.getPredicate();
  if (I.isEquality())
    return {Test == CmpInst::ICMP_EQ ? eq(A, B) : !eq(A, B), Poison};
  if (ICmpInst::isGT(Test) || ICmpInst::isLE(Test))
    std::swap(A, B);
  Term Less = I.isSigned() ? slt(A, B) : ult(A, B);
  return {CmpInst::isStrictPredicate(Test) ? Less : !Less, Poison};
}

static Scalar resize(const Operator &O, const Scalar &A) {
  unsigned Width = O.getType()->getScalarSizeInBits();
  Scalar Out{O.getOpcode() == Instruction::SExt ? sext(A.Bits, Width)
                                                : zext(A.Bits, Width),
             A.Poison};
  if (const auto *Trunc = dyn_cast<TruncInst>(&O)) {
    unsigned Wide = A.Bits.width() + 1;
    if (Trunc->hasNoUnsignedWrap())
      Out.Poison = Out.Poison || !fits(zext(A.Bits, Wide), Width, false);
    if (Trunc->hasNoSignedWrap())
      Out.Poison = Out.Poison || !fits(A.Bits, Width, true);
  } else if (O.hasPoisonGeneratingFlags()) {
    Out.Poison = Out.Poison || slt(A.Bits, A.Bits.like(0));
  }
  return Out;
}

/// The value of a floating-point operation on constants, if it is a usual one.
static Term foldFloat(unsigned Opcode, CmpInst::Predicate Test,
                      const fltSemantics &Format, ArrayRef<Term> In) {
  if (!all_of(In, std::mem_fn(&Term::isConstant)))
    return {};
  Terms &T = *In[0]->Owner;
  APFloat A(Format, In[0]->value());
  APFloat B(Format, In.back()->value());
  switch (Opcode) {
  case Instruction::FCmp:
    return T.truth(FCmpInst::compare(A, B, Test));
  case Instruction::FAdd:
    return T.constant((A + B).bitcastToAPInt());
  case Instruction::FSub:
    return T.constant((A - B).bitcastToAPInt());
  case Instruction::FMul:
    return T.constant((A * B).bitcastToAPInt());
  case Instruction::FDiv:
    return T.constant((A / B).bitcastToAPInt());
  default:
    return T.constant((-A).bitcastToAPInt());
  }
}

// Floating point is an arbitrary function of the operands' bits. That is enough
// to see that two sides compute the same.
Scalar Encoder::floating(const Operator &O, ArrayRef<Scalar> In) {
  W.Approximate = true;
  unsigned Opcode = O.getOpcode();
  const auto *Compare = dyn_cast<FCmpInst>(&O);
  const auto *Call = dyn_cast<CallBase>(&O);
  Type *From = O.getOperand(0)->getType()->getScalarType();
  auto Test = Compare ? Compare->getPredicate() : CmpInst::FCMP_TRUE;
  Symbol S{.Name = formatv("float{0}.{1}.{2}.{3}.{4}", Opcode, Test,
                           Call ? Call->getIntrinsicID() : 0, From->getTypeID(),
                           O.getType()->getScalarType()->getTypeID()),
           .Width = widthOf(O.getType(), DL)};
  Scalar Out{.Poison = T.truth(false)};
  SmallVector<Term, 3> Bits;
  for (const Scalar &Operand : In) {
    Bits.push_back(Operand.Bits);
    Out.Poison = Out.Poison || Operand.Poison;
  }
  if (Instruction::isCommutative(Opcode) && Bits[0]->Id > Bits[1]->Id)
    std::swap(Bits[0], Bits[1]);
  if (Opcode == Instruction::FPToSI || Opcode == Instruction::FPToUI)
    Out.Poison =
        Out.Poison || T.apply(S.Name + ".poison" + Twine(S.Width), 1, Bits);
  if (Opcode == Instruction::UIToFP && O.hasPoisonGeneratingFlags())
    Out.Poison = Out.Poison || slt(Bits[0], Bits[0].like(0));
  if (!Call && !Instruction::isCast(Opcode) && Opcode != Instruction::FRem) {
    S.Meaning = [=](ArrayRef<Term> Operands) {
      return foldFloat(Opcode, Test, From->getFltSemantics(), Operands);
    };
    S.Pivots = Bits.size();
    Out.Bits = S.Meaning(Bits);
  }
  if (!Out.Bits.exists())
    Out.Bits = T.apply(std::move(S), Bits);
  return Out;
}

/// Whether a fast-math flag on \p O rules out \p Value, of type \p Ty.
static Term isForbidden(const FPMathOperator &O, Type *Ty, Term Value) {
  Terms &T = *Value->Owner;
  Term Broken = T.truth(false);
  if (!Ty->isFPOrFPVectorTy())
    return Broken;
  unsigned Format = Ty->getScalarType()->getTypeID();
  if (O.hasNoNaNs())
    Broken = T.apply("nan" + Twine(Format), 1, Value);
  if (O.hasNoInfs())
    Broken = Broken || T.apply("infinite" + Twine(Format), 1, Value);
  return Broken;
}

void Encoder::applyFastMath(const FPMathOperator &O, Row &Result) {
  W.Approximate |= O.getFastMathFlags().any();
  for (Scalar &S : Result)
    S.Poison = S.Poison || isForbidden(O, O.getType(), S.Bits);
}

// Both sides get the same bits where they have the same `freeze`: the original
// is free to choose what the new code chose.
Scalar Encoder::freeze(Type *Leaf, const Scalar &A) {
  if (A.Poison.isZero())
    return A;

  Term Chosen = T.apply(labelOf(*Current), widthOf(Leaf, DL));
  W.Approximate |= !Options.Watcher;
  if (!Background)
    Out.Freezes.emplace_back(Reached && A.Poison, Chosen);
  Scalar Result =
      ite(A.Poison, W.scalar(Leaf, Chosen, A.Poison, W.noObject()), A);
  Result.Poison = T.truth(false);
  return Result;
}

Scalar Encoder::computeLane(const Operator &O, ArrayRef<Scalar> In) {
  Scalar Result;
  switch (O.getOpcode()) {
  case Instruction::GetElementPtr:
    return gep(cast<GEPOperator>(O), In);
  case Instruction::ICmp:
    return compare(cast<ICmpInst>(O), In[0], In[1]);
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return resize(O, In[0]);
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    return pointerCast(O, In[0]);
  case Instruction::Select:
    Result = ite(In[0].Bits, In[1], In[2]);
    Result.Poison = In[0].Poison || Result.Poison;
    break;
  default:
    if (O.getType()->isIntOrIntVectorTy() &&
        Instruction::isBinaryOp(O.getOpcode()))
      return integerBinary(O, In[0], In[1]);
    Result = floating(O, In);
  }
  if (const auto *Math = dyn_cast<FPMathOperator>(&O)) {
    W.Approximate |= Math->getFastMathFlags().any();
    Result.Poison =
        Result.Poison || isForbidden(*Math, O.getType(), Result.Bits);
    for (auto [Operand, S] : zip(O.operand_values(), In))
      if (!isa<SelectInst>(O))
        Result.Poison =
            Result.Poison || isForbidden(*Math, Operand->getType(), S.Bits);
  }
  return Result;
}

Row Encoder::compute(const Operator &O, ArrayRef<Row> In) {
  if (O.getOpcode() == Instruction::BitCast)
    return recast(In[0], widthOf(O.getType(), DL), leafCount(O.getType()));
  if (is_contained({Instruction::ExtractElement, Instruction::InsertElement,
                    Instruction::ShuffleVector, Instruction::ExtractValue,
                    Instruction::InsertValue},
                   O.getOpcode()))
    return rearrange(O, In);
  Row Result;
  for (auto [Lane, Leaf] : enumerate(leafTypes(O.getType()))) {
    SmallVector<Scalar, 3> Operands;
    for (const Row &Operand : In)
      Operands.push_back(lane(Operand, Lane));
    Result.push_back(isa<FreezeInst>(O) ? freeze(Leaf, Operands[0])
                                        : computeLane(O, Operands));
  }
  return Result;
}

Row Encoder::rearrange(const Operator &O, ArrayRef<Row> In) {
  Row Result = poison(O.getType());
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&O))
    return Row(ArrayRef(In[0]).slice(
        firstLeaf(O.getOperand(0)->getType(), Extract->getIndices()),
        Result.size()));
  if (const auto *Insert = dyn_cast<InsertValueInst>(&O)) {
    Result = In[0];
    copy(In[1], Result.begin() + firstLeaf(O.getType(), Insert->getIndices()));
    return Result;
  }

  size_t Lanes = In[0].size();
  if (O.getOpcode() == Instruction::ShuffleVector) {
    const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&O);
    for (auto [S, From] :
         zip(Result, Shuffle ? Shuffle->getShuffleMask()
                             : cast<ConstantExpr>(O).getShuffleMask()))
      if (From >= 0)
        S = In[From / Lanes][From % Lanes];
    return Result;
  }

  const Scalar &Index = In.back()[0];
  Term Position = zext(Index.Bits, std::max(64U, Index.Bits.width()));
  for (auto [Lane, S] : enumerate(In[0])) {
    Term Here = eq(Position, Position.like(static_cast<int64_t>(Lane)));
    if (O.getOpcode() == Instruction::ExtractElement)
      Result[0] = ite(Here, S, Result[0]);
    else
      Result[Lane] = ite(Here, In[1][0], S);
  }
  for (Scalar &S : Result)
    S.Poison = S.Poison || Index.Poison ||
               !ult(Position, Position.like(static_cast<int64_t>(Lanes)));
  return Result;
}

// Lane 0 is the least significant one, or the most on a big-endian target.
Row Encoder::recast(const Row &In, unsigned Width, size_t Lanes) {
  if (In.size() == Lanes)
    return In;
  size_t InWidth = In[0].Bits.width();
  Term All = In[0].Bits;
  for (const Scalar &S : drop_begin(In))
    All = DL.isBigEndian() ? concat(All, S.Bits) : concat(S.Bits, All);
  Row Result;
  for (size_t Lane = 0; Lane < Lanes; ++Lane) {
    size_t Position = DL.isBigEndian() ? Lanes - 1 - Lane : Lane;
    Scalar S{extract(All, Position * Width, Width), T.truth(false)};
    for (size_t From = Lane * Width / InWidth;
         From <= ((Lane + 1) * Width - 1) / InWidth; ++From)
      S.Poison = S.Poison || In[From].Poison;
    Result.push_back(S);
  }
  return Result;
}

} // namespace ptrfuzz::smt
