// Floating point, in the default environment. The bits of a NaN are a free
// choice, and so is any result that a fast-math flag lets a pass rewrite.

#include "oracle/exec/Machine.h"
#include "llvm/ADT/APSInt.h"

#include "ir/semantics/Math.h"
#include <cmath>

using namespace llvm;

namespace ptrfuzz::exec {

static constexpr RoundingMode Nearest = RoundingMode::NearestTiesToEven;

static APFloat asFloat(const Type *T, const Scalar &S) {
  return {T->getScalarType()->getFltSemantics(), S.Bits};
}

static Scalar fromFloat(const APFloat &F, uint8_t Marks, uint8_t ChosenMark) {
  return {.Bits = F.bitcastToAPInt(),
          .Marks = uint8_t(Marks | (F.isNaN() ? ChosenMark : 0))};
}

Scalar Machine::floatBinary(unsigned Opcode, Type *T, const Scalar &A,
                            const Scalar &B) const {
  APFloat Out = asFloat(T, A);
  APFloat Other = asFloat(T, B);
  switch (Opcode) {
  case Instruction::FNeg:
    return {.Bits = A.Bits ^ APInt::getSignMask(A.Bits.getBitWidth()),
            .Marks = A.Marks};
  case Instruction::FAdd:
    Out.add(Other, Nearest);
    break;
  case Instruction::FSub:
    Out.subtract(Other, Nearest);
    break;
  case Instruction::FMul:
    Out.multiply(Other, Nearest);
    break;
  case Instruction::FDiv:
    Out.divide(Other, Nearest);
    break;
  default:
    Out.mod(Other);
  }
  return fromFloat(Out, A.Marks | B.Marks, ChosenMark);
}

Scalar Machine::floatCast(const Operator &O, const Scalar &A) const {
  Type *From = O.getOperand(0)->getType()->getScalarType();
  Type *To = O.getType()->getScalarType();
  bool Ignored = false;
  if (To->isIntegerTy()) {
    APSInt Bits(To->getIntegerBitWidth(), O.getOpcode() == Instruction::FPToUI);
    bool Fits = !(asFloat(From, A).convertToInteger(
                      Bits, RoundingMode::TowardZero, &Ignored) &
                  APFloat::opInvalidOp);
    Scalar Out{.Bits = APInt(Bits), .Marks = A.Marks};
    mayPoison(Out, !Fits);
    return Out;
  }
  if (From->isIntegerTy()) {
    APFloat F(To->getFltSemantics());
    F.convertFromAPInt(A.Bits, O.getOpcode() == Instruction::SIToFP, Nearest);
    Scalar Out = fromFloat(F, A.Marks, ChosenMark);
    if (O.hasPoisonGeneratingFlags())
      mayPoison(Out, A.Bits.isNegative());
    return Out;
  }
  APFloat F = asFloat(From, A);
  F.convert(To->getFltSemantics(), Nearest, &Ignored);
  return fromFloat(F, A.Marks, ChosenMark);
}

std::optional<Scalar> Machine::floatIntrinsic(Intrinsic::ID ID, Type *T,
                                              ArrayRef<Scalar> In) const {
  APFloat A = asFloat(T, In[0]);
  APFloat B = asFloat(T, In[In.size() > 1]);
  uint8_t Marks = 0;
  for (const Scalar &S : In)
    Marks |= S.Marks;
  auto Is = [&](const APFloat &F) { return fromFloat(F, Marks, ChosenMark); };
  auto Rounded = [&](RoundingMode Mode) {
    A.roundToIntegral(Mode);
    return Is(A);
  };
  switch (ID) {
  case Intrinsic::fabs:
  case Intrinsic::copysign: {
    Scalar Out{.Bits = In[0].Bits, .Marks = Marks};
    Out.Bits.setBitVal(Out.Bits.getBitWidth() - 1,
                       ID == Intrinsic::copysign && In[1].Bits.isNegative());
    return Out;
  }
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
    if ((A.isZero() && B.isZero()) || A.isSignaling() || B.isSignaling())
      Marks |= ChosenMark;
    return Is(ID == Intrinsic::minnum ? minnum(A, B) : maxnum(A, B));
  case Intrinsic::minimumnum:
    return Is(minimumnum(A, B));
  case Intrinsic::maximumnum:
    return Is(maximumnum(A, B));
  case Intrinsic::minimum:
    return Is(minimum(A, B));
  case Intrinsic::maximum:
    return Is(maximum(A, B));
  case Intrinsic::fma:
  case Intrinsic::fmuladd: {
    APFloat Separate = A * B + asFloat(T, In[2]);
    A.fusedMultiplyAdd(B, asFloat(T, In[2]), Nearest);
    if (ID == Intrinsic::fma)
      return Is(A);
    if (!Separate.bitwiseIsEqual(A))
      Marks |= ChosenMark;
    return Is(Separate);
  }
  case Intrinsic::sqrt: {
    // A double's root, rounded again, is still exact for the narrower formats.
    bool Ignored = false;
    A = APFloat(std::sqrt(A.convertToDouble()));
    A.convert(B.getSemantics(), Nearest, &Ignored);
    return Is(A);
  }
  case Intrinsic::floor:
    return Rounded(RoundingMode::TowardNegative);
  case Intrinsic::ceil:
    return Rounded(RoundingMode::TowardPositive);
  case Intrinsic::trunc:
    return Rounded(RoundingMode::TowardZero);
  case Intrinsic::round:
    return Rounded(RoundingMode::NearestTiesToAway);
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return Rounded(Nearest);
  default:
    return std::nullopt;
  }
}

// Another library may round otherwise, so no finding rests on the result.
Scalar Machine::approximate(const CallBase &Call, ArrayRef<Scalar> In) const {
  std::array<double, 2> Operands{};
  uint8_t Marks = Options.Guesses ? 0 : LooseMark ? Chosen | Loose : Unknown;
  bool Ignored = false;
  for (auto [Operand, S, Argument] : zip(Operands, In, Call.args())) {
    Marks |= S.Marks;
    if (Argument->getType()->isIntOrIntVectorTy()) {
      Operand = S.Bits.signedRoundToDouble();
      continue;
    }
    APFloat Wide = asFloat(Argument->getType(), S);
    Wide.convert(APFloat::IEEEdouble(), Nearest, &Ignored);
    Operand = Wide.convertToDouble();
  }
  APFloat Result(mathFunction(*Callee)(Operands[0], Operands[1]));
  Result.convert(Call.getType()->getScalarType()->getFltSemantics(), Nearest,
                 &Ignored);
  return {.Bits = Result.bitcastToAPInt(), .Marks = Marks};
}

void Machine::applyFastMath(const FPMathOperator &O, ArrayRef<Row> In,
                            MutableRow Out) const {
  FastMathFlags Flags = O.getFastMathFlags();
  if (O.getFPAccuracy() != 0)
    for (Scalar &S : Out)
      S.Marks |= ChosenMark;
  if (!Flags.any())
    return;
  auto Forbidden = [&](const Type *T, const Scalar &S) {
    if (!T->isFPOrFPVectorTy())
      return false;
    APFloat F = asFloat(T, S);
    return (Flags.noNaNs() && F.isNaN()) || (Flags.noInfs() && F.isInfinity());
  };
  bool Rewritable = Flags.allowReassoc() || Flags.allowReciprocal() ||
                    Flags.allowContract() || Flags.approxFunc() ||
                    Flags.noSignedZeros();
  for (auto [Lane, S] : enumerate(Out)) {
    bool Broken = Forbidden(O.getType(), S);
    if (!isa<SelectInst>(O))
      for (auto [Operand, Values] : zip(O.operand_values(), In))
        // A reduction or a call may use every lane for each of its results.
        for (const Scalar &Used :
             Values.size() == Out.size() ? Values.slice(Lane, 1) : Values)
          Broken |= Forbidden(Operand->getType(), Used);
    if (Rewritable && !isa<FCmpInst>(O))
      S.Marks |= ChosenMark;
    // A pass's output takes the freedom that it has been given.
    if (Options.Part == Role::After && Flags.noSignedZeros() &&
        Input.Seed % 2 && O.getType()->isFPOrFPVectorTy() &&
        asFloat(O.getType(), S).isZero())
      S.Bits.flipBit(S.Bits.getBitWidth() - 1);
    if (Flags.noNaNs() || Flags.noInfs())
      mayPoison(S, Broken);
  }
}

void Machine::applyFastMath(const CallBase &Call) {
  if (const auto *Math = dyn_cast<FPMathOperator>(&Call))
    applyFastMath(
        *Math, SmallVector<Row, 3>(Arguments.begin(), Arguments.end()), out());
}

} // namespace ptrfuzz::exec
