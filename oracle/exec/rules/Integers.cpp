// Integer operations. A broken flag gives poison; only division is ever UB.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

static bool wrapsIllegally(const Operator &O, const APInt &A, const APInt &B,
                           APInt (APInt::*Signed)(const APInt &, bool &) const,
                           APInt (APInt::*Unsigned)(const APInt &, bool &)
                               const) {
  const auto &Flags = cast<OverflowingBinaryOperator>(O);
  bool Wraps = false;
  if (Flags.hasNoSignedWrap())
    (void)(A.*Signed)(B, Wraps);
  if (Flags.hasNoUnsignedWrap() && !Wraps)
    (void)(A.*Unsigned)(B, Wraps);
  return Wraps;
}

Scalar Machine::integerBinary(const Operator &O, const Scalar &Left,
                              const Scalar &Right) {
  const APInt &A = Left.Bits;
  const APInt &B = Right.Bits;
  unsigned Opcode = O.getOpcode();
  Scalar Out{.Bits = A, .Marks = uint8_t(Left.Marks | Right.Marks)};

  if (Instruction::isIntDivRem(Opcode)) {
    bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
    if (!require(Right, "the divisor"))
      return Out;
    if (B.isZero())
      undefined("it divides by zero");
    else if (Signed && B.isAllOnes() && require(Left, "the dividend") &&
             A.isMinSignedValue())
      undefined("the division overflows");
    if (!running())
      return Out;
  }
  if (Instruction::isShift(Opcode) && B.uge(A.getBitWidth())) {
    Out.Marks |= Poison;
    return Out;
  }

  auto Exact = [&] { return cast<PossiblyExactOperator>(O).isExact(); };
  bool Broken = false;
  switch (Opcode) {
  case Instruction::Add:
    Out.Bits += B;
    Broken = wrapsIllegally(O, A, B, &APInt::sadd_ov, &APInt::uadd_ov);
    break;
  case Instruction::Sub:
    Out.Bits -= B;
    Broken = wrapsIllegally(O, A, B, &APInt::ssub_ov, &APInt::usub_ov);
    break;
  case Instruction::Mul:
    Out.Bits *= B;
    Broken = wrapsIllegally(O, A, B, &APInt::smul_ov, &APInt::umul_ov);
    break;
  case Instruction::Shl:
    Out.Bits <<= B;
    Broken = wrapsIllegally(O, A, B, &APInt::sshl_ov, &APInt::ushl_ov);
    break;
  case Instruction::LShr:
  case Instruction::AShr:
    Out.Bits = Opcode == Instruction::LShr ? A.lshr(B) : A.ashr(B);
    Broken = Exact() && B.ugt(A.countr_zero());
    break;
  case Instruction::UDiv:
    Out.Bits = A.udiv(B);
    Broken = Exact() && !A.urem(B).isZero();
    break;
  case Instruction::SDiv:
    Out.Bits = A.sdiv(B);
    Broken = Exact() && !A.srem(B).isZero();
    break;
  case Instruction::URem:
    Out.Bits = A.urem(B);
    break;
  case Instruction::SRem:
    Out.Bits = A.srem(B);
    break;
  case Instruction::And:
    Out.Bits &= B;
    break;
  case Instruction::Or:
    Out.Bits |= B;
    Broken = cast<PossiblyDisjointInst>(O).isDisjoint() && A.intersects(B);
    break;
  case Instruction::Xor:
    Out.Bits ^= B;
    break;
  default:
    llvm_unreachable("not an integer operation");
  }
  if (Broken || (Out.Marks && O.hasPoisonGeneratingFlags()) ||
      (Right.Marks && Instruction::isShift(Opcode)))
    mayPoison(Out, Broken);
  return Out;
}

Scalar Machine::integerCast(const Operator &O, const Scalar &A) const {
  unsigned Width = O.getType()->getScalarSizeInBits();
  Scalar Out{.Bits = O.getOpcode() == Instruction::SExt
                         ? A.Bits.sext(Width)
                         : A.Bits.zextOrTrunc(Width),
             .Marks = A.Marks};
  if (!O.hasPoisonGeneratingFlags())
    return Out;
  const auto *Trunc = dyn_cast<TruncInst>(&O);
  mayPoison(
      Out, !Trunc
               ? A.Bits.isNegative()
               : (Trunc->hasNoUnsignedWrap() && !A.Bits.isIntN(Width)) ||
                     (Trunc->hasNoSignedWrap() && !A.Bits.isSignedIntN(Width)));
  return Out;
}

Scalar Machine::integerCompare(const ICmpInst &I, const Scalar &A,
                               const Scalar &B) const {
  Type *T = I.getOperand(0)->getType();
  APInt X = addressBits(A, T);
  APInt Y = addressBits(B, T);
  Scalar Out{.Bits = APInt(1, ICmpInst::compare(X, Y, I.getPredicate())),
             .Marks = uint8_t(A.Marks | B.Marks)};
  if (ChosenMark && dependsOnLayout(I, A, B))
    Out.Marks |= Chosen;
  if (I.hasSameSign())
    mayPoison(Out, X.isNegative() != Y.isNegative());
  return Out;
}

// Poison in the arm that is not taken does not matter.
Scalar Machine::select(const Scalar &C, const Scalar &A,
                       const Scalar &B) const {
  Scalar Out = C.Bits.isOne() ? A : B;
  Out.Marks |= C.Marks;
  if (C.Marks && ((A.Marks | B.Marks) & (Poison | Loose)))
    Out.Marks |= LooseMark;
  return Out;
}

std::optional<Scalar> Machine::integerIntrinsic(Intrinsic::ID ID,
                                                ArrayRef<Scalar> In) const {
  const APInt &A = In[0].Bits;
  const APInt &B = In[In.size() > 1].Bits;
  unsigned Width = A.getBitWidth();
  Scalar Out;
  for (const Scalar &S : In)
    Out.Marks |= S.Marks;
  auto Is = [&](APInt Bits) {
    Out.Bits = std::move(Bits);
    return Out;
  };
  switch (ID) {
  case Intrinsic::smax:
    return Is(APIntOps::smax(A, B));
  case Intrinsic::smin:
    return Is(APIntOps::smin(A, B));
  case Intrinsic::umax:
    return Is(APIntOps::umax(A, B));
  case Intrinsic::umin:
    return Is(APIntOps::umin(A, B));
  case Intrinsic::sadd_sat:
    return Is(A.sadd_sat(B));
  case Intrinsic::uadd_sat:
    return Is(A.uadd_sat(B));
  case Intrinsic::ssub_sat:
    return Is(A.ssub_sat(B));
  case Intrinsic::usub_sat:
    return Is(A.usub_sat(B));
  case Intrinsic::bswap:
    return Is(A.byteSwap());
  case Intrinsic::bitreverse:
    return Is(A.reverseBits());
  case Intrinsic::ctpop:
    return Is(APInt(Width, A.popcount()));
  case Intrinsic::fshl:
    return Is(APIntOps::fshl(A, B, In[2].Bits));
  case Intrinsic::fshr:
    return Is(APIntOps::fshr(A, B, In[2].Bits));
  // The second operand of these says whether the corner case is poison.
  case Intrinsic::abs:
    if (B.isOne())
      mayPoison(Out, A.isMinSignedValue());
    return Is(A.abs());
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    if (B.isOne())
      mayPoison(Out, A.isZero());
    return Is(APInt(Width,
                    ID == Intrinsic::ctlz ? A.countl_zero() : A.countr_zero()));
  default:
    return std::nullopt;
  }
}

} // namespace ptrfuzz::exec
