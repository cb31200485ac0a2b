// Sums, slices and LLVM's integer operations. Each operation is linear once its
// right operand is a constant: a mask is a sum of slices, a shift is a product
// or a slice. The rest are functions that the solver learns on demand.

#include "oracle/smt/solver/Term.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// A product of sums is multiplied out if that gives no more summands.
static constexpr size_t MaxSummands = 6;
/// A mask with more runs of ones is not worth its slices until it matters.
static constexpr unsigned MaxRuns = 2;

namespace {
/// A constant, and multiples of terms that are no sums, ordered by Id.
struct Linear {
  explicit Linear(Term A) : Offset(A.width(), 0) {
    if (A.isConstant()) {
      Offset = A->value();
    } else if (A->What != Kind::Sum) {
      Parts.emplace_back(A, APInt(A.width(), 1));
    } else {
      Offset = A->value();
      for (auto [Atom, Factor] : zip(A->Operands, drop_begin(A->Numbers)))
        Parts.emplace_back(Atom, Factor);
    }
  }

  Term term(Terms &T) const {
    Node Draft{Kind::Sum, Offset.getBitWidth(), {}, {Offset}};
    for (const auto &[Atom, Factor] : Parts) {
      if (Factor.isZero())
        continue;
      Draft.Operands.push_back(Atom);
      Draft.Numbers.push_back(Factor);
    }
    if (Draft.Operands.empty())
      return T.constant(Offset);
    if (Draft.Operands.size() == 1 && Offset.isZero() &&
        Draft.Numbers[1].isOne())
      return Draft.Operands[0];
    return T.intern(std::move(Draft));
  }

  APInt Offset;
  SmallVector<std::pair<Term, APInt>, 4> Parts;
};
} // namespace

Term operator+(Term A, Term B) {
  assert(A.width() == B.width() && "the summands differ in width");
  if (A.isZero() || B.isZero())
    return A.isZero() ? B : A;
  if (A.width() == 1)
    return !eq(A, B);
  Linear Total(A);
  Linear Other(B);
  Total.Offset += Other.Offset;
  for (auto &Part : Other.Parts) {
    auto *At = partition_point(Total.Parts, [&](const auto &Known) {
      return Known.first->Id < Part.first->Id;
    });
    if (At != Total.Parts.end() && At->first == Part.first)
      At->second += Part.second;
    else
      Total.Parts.insert(At, std::move(Part));
  }
  return Total.term(*A->Owner);
}

Term operator*(Term A, const APInt &Factor) {
  if (Factor.isOne())
    return A;
  Linear Scaled(A);
  Scaled.Offset *= Factor;
  for (auto &Part : Scaled.Parts)
    Part.second *= Factor;
  return Scaled.term(*A->Owner);
}

static Term maskedBy(Term A, const APInt &Mask) {
  Term Total = A.like(0);
  for (APInt Rest = Mask; !Rest.isZero();) {
    unsigned Low = Rest.countr_zero();
    unsigned Length = Rest.lshr(Low).countr_one();
    Total = Total + zext(extract(A, Low, Length), A.width()) *
                        APInt::getOneBitSet(A.width(), Low);
    Rest.clearLowBits(Low + Length);
  }
  return Total;
}

static Term quotient(Term A, const APInt &Divisor) {
  if (Divisor.isZero())
    return A.like(0);
  if (A.isConstant())
    return A->Owner->constant(A->value().udiv(Divisor));
  if (Divisor.isPowerOf2()) {
    unsigned Shift = Divisor.logBase2();
    return zext(extract(A, Shift, A.width() - Shift), A.width());
  }
  return A->Owner->intern({Kind::Quotient, A.width(), {A}, {Divisor}});
}

static Term linearForm(unsigned Opcode, Term A, const APInt &B) {
  unsigned Width = A.width();
  Term Right = A->Owner->constant(B);
  if (Instruction::isShift(Opcode) && B.uge(Width))
    return A.like(0);
  switch (Opcode) {
  case Instruction::Mul:
    return A * B;
  case Instruction::Shl:
    return A * APInt::getOneBitSet(Width, B.getZExtValue());
  case Instruction::LShr:
  case Instruction::AShr: {
    Term Kept = extract(A, B.getZExtValue(), Width - B.getZExtValue());
    return Opcode == Instruction::LShr ? zext(Kept, Width) : sext(Kept, Width);
  }
  case Instruction::And:
    // Clearing low bits keeps an address a sum that the solver can follow.
    return B.isNegative() ? A - maskedBy(A, ~B) : maskedBy(A, B);
  case Instruction::Or:
    return A + Right - linearForm(Instruction::And, A, B);
  case Instruction::Xor:
    return A + Right - linearForm(Instruction::And, A, B) * APInt(Width, 2);
  case Instruction::UDiv:
    return quotient(A, B);
  case Instruction::URem:
    return A - quotient(A, B) * B;
  case Instruction::SDiv: {
    Term Negative = slt(A, A.like(0));
    Term Magnitude = quotient(ite(Negative, -A, A), B.abs());
    return ite(B.isNegative() ? !Negative : Negative, -Magnitude, Magnitude);
  }
  case Instruction::SRem:
    return A - linearForm(Instruction::SDiv, A, B) * B;
  default:
    llvm_unreachable("not an integer operation");
  }
}

static Term nonlinear(unsigned Opcode, Term A, Term B) {
  if (Instruction::isCommutative(Opcode) && !B.isConstant() && A->Id < B->Id)
    std::swap(A, B);
  return A->Owner->apply({.Name = Instruction::getOpcodeName(Opcode),
                          .Width = A.width(),
                          .Meaning =
                              [Opcode](ArrayRef<Term> In) {
                                return In[0].isConstant()
                                           ? linearForm(Opcode, In[1],
                                                        In[0]->value())
                                           : Term();
                              },
                          .Pivots = 1,
                          .Opcode = Opcode},
                         {B, A});
}

Term operator*(Term A, Term B) {
  if (A.width() == 1)
    return A && B;
  if (A.isConstant() || (A->Table && !B.isConstant()))
    std::swap(A, B);
  if (B->Table)
    return mapChoices(B, [&](Term Factor) { return A * Factor->value(); });
  Linear Left(A);
  Linear Right(B);
  if (Left.Parts.size() * Right.Parts.size() > MaxSummands)
    return nonlinear(Instruction::Mul, A, B);
  Term Total = B * Left.Offset;
  for (const auto &[X, Factor] : Left.Parts) {
    Total = Total + X * (Factor * Right.Offset);
    for (const auto &[Y, Other] : Right.Parts)
      Total = Total + nonlinear(Instruction::Mul, X, Y) * (Factor * Other);
  }
  return Total;
}

Term binary(unsigned Opcode, Term A, Term B) {
  if (Opcode == Instruction::Add || Opcode == Instruction::Sub)
    return Opcode == Instruction::Add ? A + B : A - B;
  if (Opcode == Instruction::Mul)
    return A * B;
  bool Bitwise = Instruction::isBitwiseLogicOp(Opcode);
  if (A.width() == 1) {
    if (Bitwise)
      return Opcode == Instruction::And  ? A && B
             : Opcode == Instruction::Or ? A || B
                                         : A + B;
    // The only defined shift is by 0, and the only defined divisor is 1.
    return Opcode == Instruction::URem || Opcode == Instruction::SRem
               ? A.like(0)
               : A;
  }
  if (Bitwise && A == B)
    return Opcode == Instruction::Xor ? A.like(0) : A;
  if (Bitwise && A.isConstant())
    std::swap(A, B);
  if (!B.isConstant())
    return nonlinear(Opcode, A, B);
  const APInt &Mask = B->value();
  if (Bitwise && !A.isConstant() && (Mask & ~Mask.shl(1)).popcount() > MaxRuns)
    return nonlinear(Opcode, A, B);
  return linearForm(Opcode, A, Mask);
}

static Term extend(Kind How, Term A, unsigned Width) {
  if (Width <= A.width())
    return extract(A, 0, Width);
  Terms &T = *A->Owner;
  if (A.width() == 1)
    return ite(A, T.constant(Width, 0).like(How == Kind::ZExt ? 1 : -1),
               T.constant(Width, 0));
  if (A->Table)
    return mapChoices(A, [&](Term C) {
      return T.constant(How == Kind::ZExt ? C->value().zext(Width)
                                          : C->value().sext(Width));
    });
  if (A->What == Kind::ZExt || A->What == How)
    return extend(A->What, A->Operands[0], Width);
  return T.intern({How, Width, {A}});
}

Term zext(Term A, unsigned Width) { return extend(Kind::ZExt, A, Width); }
Term sext(Term A, unsigned Width) { return extend(Kind::SExt, A, Width); }

Term extract(Term A, unsigned Low, unsigned Width) {
  assert(Width > 0 && Low + Width <= A.width() && "the slice sticks out");
  Terms &T = *A->Owner;
  if (Width == A.width())
    return A;
  if (A->Table)
    return mapChoices(A, [&](Term C) {
      return T.constant(C->value().extractBits(Width, Low));
    });

  if (A->What == Kind::Apply && A->Function->Slice)
    if (Term Part = A->Function->Slice(A->Operands, Low, Width); Part.exists())
      return Part;
  if (A->What == Kind::Ite && A->Composite) {
    std::tuple Key(A.node(), Low, Width);
    if (Term Known = T.Slices.lookup(Key); Known.exists())
      return Known;
    Term Then = extract(A->Operands[1], Low, Width);
    Term Result =
        ite(A->Operands[0], Then, extract(A->Operands[2], Low, Width));
    return T.Slices[Key] = Result;
  }
  if (A->What == Kind::Extract)
    return extract(A->Operands[0], Low + A->value().getZExtValue(), Width);
  if (A->What == Kind::ZExt || A->What == Kind::SExt) {
    Term Inner = A->Operands[0];
    if (Low < Inner.width())
      return extend(A->What,
                    extract(Inner, Low, std::min(Width, Inner.width() - Low)),
                    Width);
    if (A->What == Kind::ZExt)
      return T.constant(Width, 0);
  }
  if (A->What == Kind::Concat) {
    unsigned Split = A->Operands[1].width();
    if (Low + Width <= Split)
      return extract(A->Operands[1], Low, Width);
    if (Low >= Split)
      return extract(A->Operands[0], Low - Split, Width);
    Term Below = extract(A->Operands[1], Low, Split - Low);
    return concat(extract(A->Operands[0], 0, Low + Width - Split), Below);
  }
  if (A->What == Kind::Sum && Low == 0) {
    Term Total = T.constant(A->value().trunc(Width));
    for (auto [Atom, Factor] : zip(A->Operands, drop_begin(A->Numbers)))
      Total = Total + extract(Atom, 0, Width) * Factor.trunc(Width);
    return Total;
  }
  return T.intern({Kind::Extract, Width, {A}, {APInt(32, Low)}});
}

Term concat(Term High, Term Low) {
  unsigned Width = High.width() + Low.width();
  if (High.isZero())
    return zext(Low, Width);
  if (High.isConstant() && Low.isConstant())
    return Low->Owner->constant(High->value().concat(Low->value()));
  if (High->Function && Low->Function && High->Function->Join)
    if (Term Whole = High->Function->Join(High, Low); Whole.exists())
      return Whole;
  if (High->What == Kind::Extract && High->value().uge(Low.width())) {
    unsigned Start = High->value().getZExtValue() - Low.width();
    if (extract(High->Operands[0], Start, Low.width()) == Low)
      return extract(High->Operands[0], Start, Width);
  }
  return Low->Owner->intern({Kind::Concat, Width, {High, Low}});
}

std::optional<std::array<Term, 3>> splitOnChoice(Term A) {
  if (A->What == Kind::Ite)
    return std::array{A->Operands[0], A->Operands[1], A->Operands[2]};
  auto Choice = find_if(reverse(A->Operands),
                        [](Term X) { return X->What == Kind::Ite; });
  if (A->What != Kind::Sum || Choice == A->Operands.rend())
    return std::nullopt;
  std::array<Term, 3> Result{(*Choice)->Operands[0]};
  for (unsigned Arm : {1, 2}) {
    SmallVector<Term, 3> Chosen = A->Operands;
    for (Term &X : Chosen)
      if (X->What == Kind::Ite && X->Operands[0] == Result[0])
        X = X->Operands[Arm];
    Result[Arm] = rebuild(A, Chosen);
  }
  return Result;
}

Term fits(Term A, unsigned Width, bool Signed) {
  assert(Width < A.width() && "there is no room to overflow");
  Terms &T = *A->Owner;
  APInt Least = Signed ? APInt::getSignedMinValue(Width).sext(A.width())
                       : APInt(A.width(), 0);
  return sle(T.constant(Least), A) &&
         sle(A, T.constant(Least + APInt::getLowBitsSet(A.width(), Width)));
}

} // namespace ptrfuzz::smt
