// The presolver's rewriting of terms by what it has learnt.

#include "oracle/smt/solver/Presolver.h"
#include "oracle/smt/solver/Scalar.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptrfuzz::smt {

Term Presolver::wide(Integer N) { return T.constant(toAPInt(N, Exact)); }

/// A bounded variable is read as unsigned, and any other as signed.
Term Presolver::variableIn(Term Atom) {
  bool Extends = Atom->What == Kind::ZExt || Atom->What == Kind::SExt;
  Term X = Extends ? Atom->Operands[0] : Atom;
  if (X->What != Kind::Apply || !X->Operands.empty() || X->Function->Meaning)
    return {};
  return (Atom->What == Kind::SExt) != X->Function->Max.has_value() ? X
                                                                    : Term();
}

std::optional<Presolver::Form> Presolver::formOf(Term Wide) {
  if (Wide->What != Kind::Sum && !Wide.isConstant())
    return Form{Wide, 1, 0};
  auto [Entry, New] = Forms.try_emplace(Wide.node());
  if (!New || any_of(Wide->Numbers, [](const APInt &N) {
        return !Interval::of(toInteger(N)).finite();
      }))
    return Entry->second;

  Form F{Term(), 0, toInteger(Wide->value())};
  for (const APInt &N : drop_begin(Wide->Numbers))
    for (Integer Other = toInteger(N.abs()); Other != 0;)
      F.Factor = std::exchange(Other, F.Factor % Other);
  if (Wide.isConstant())
    return Entry->second = F;
  if (Wide->Numbers[1].isNegative())
    F.Factor = -F.Factor;
  Node Draft{Kind::Sum, Exact, Wide->Operands, {APInt(Exact, 0)}};
  for (const APInt &N : drop_begin(Wide->Numbers))
    Draft.Numbers.push_back(toAPInt(toInteger(N) / F.Factor, Exact));
  F.Sum = Draft.Operands.size() == 1 ? Draft.Operands[0]
                                     : T.intern(std::move(Draft));
  return Entry->second = F;
}

Interval Presolver::rangeOfAtom(Term Atom) {
  if (Atom->What == Kind::Ite) {
    // A comparison with a constant narrows an arm, as in max(n, 1).
    Term Test = Atom->Operands[0];
    auto Arm = [&](Term Value, bool Holds) {
      Interval Range = rangeOf(Value);
      std::optional<Form> F = formOf(Value);
      if (!F || Test->What != Kind::SLess || F->Sum != Test->Operands[0] ||
          !Test->Operands[1].isConstant())
        return Range;
      Integer Limit = toInteger(Test->Operands[1]->value());
      Interval Part = rangeOf(F->Sum) & (Holds ? Interval{-Infinity, Limit - 1}
                                               : Interval{Limit, Infinity});
      return Part.empty() ? Range
                          : Range & (Part * Interval::of(F->Factor) +
                                     Interval::of(F->Offset));
    };
    return Arm(Atom->Operands[1], true) | Arm(Atom->Operands[2], false);
  }

  bool Extends = Atom->What == Kind::ZExt || Atom->What == Kind::SExt;
  Term X = Extends ? Atom->Operands[0] : Atom;
  Interval Range = Interval::ofWidth(X.width(), Atom->What != Kind::ZExt);
  if (X->What != Kind::Apply)
    return Range;
  if (X->Function->Max && Atom->What != Kind::SExt)
    Range = {0, *X->Function->Max};
  if (X->Function->Opcode == Instruction::Mul && !Extends)
    Range = rangeOf(X->Operands[0]) * rangeOf(X->Operands[1]);
  if (auto Known = Variables.find(X.node());
      Known != Variables.end() && variableIn(Atom).exists())
    Range = Known->second;
  return Range;
}

Interval Presolver::rangeOfParts(Term Wide) {
  if (Wide.isConstant())
    return Interval::of(toInteger(Wide->value()));
  if (Wide->What != Kind::Sum)
    return rangeOfAtom(Wide);
  Interval Total = Interval::of(toInteger(Wide->value()));
  for (auto [Atom, Factor] : zip(Wide->Operands, drop_begin(Wide->Numbers)))
    Total = Total + rangeOf(Atom) * Interval::of(toInteger(Factor));
  return Total;
}

/// If the range is finite, \p Wide does not wrap.
Interval Presolver::rangeOf(Term Wide) {
  if (auto Known = Ranges.find(Wide.node()); Known != Ranges.end())
    return Known->second;
  Interval Range = rangeOfParts(Wide);
  if (std::optional<Form> F = Range.finite() ? formOf(Wide) : std::nullopt)
    if (auto *Known = Bounds.find(F->Sum.node()); Known != Bounds.end())
      Range = Range & (Known->second * Interval::of(F->Factor) +
                       Interval::of(F->Offset));
  return Ranges[Wide.node()] = Range;
}

/// A wide term that equals \p X modulo its width.
Term Presolver::integerOf(Term X) {
  if (X.width() == Exact)
    return X;
  if (Term Known = Integers.lookup(X.node()); Known.exists())
    return Known;
  ArrayRef<Term> In = X->Operands;
  Term Result;
  if (X->What == Kind::Sum) {
    Result = T.constant(X->value().sext(Exact));
    for (auto [Atom, Factor] : zip(In, drop_begin(X->Numbers)))
      Result = Result + integerOf(Atom) * Factor.sext(Exact);
  } else if (X->What == Kind::ZExt || X->What == Kind::SExt) {
    Result = reduce(In[0], X->What == Kind::SExt);
  } else if (X->What == Kind::Extract && X->value().isZero() &&
             In[0].width() <= Exact) {
    Result = integerOf(In[0]);
  } else if (X->What == Kind::Ite && X.width() > 1) {
    Term Then = integerOf(In[1]);
    Result = ite(In[0], Then, integerOf(In[2]));
  } else {
    bool Unsigned = X->What == Kind::Apply && X->Function->Max;
    Result = Unsigned ? zext(X, Exact) : sext(X, Exact);
  }
  return Integers[X.node()] = Result;
}

/// The wide term with the signed or unsigned value of \p X.
Term Presolver::reduce(Term X, bool Signed) {
  Interval Type = Interval::ofWidth(X.width(), Signed);
  if (X.width() > 1 && !X.isConstant()) {
    Term Value = integerOf(X);
    Interval Range = rangeOf(Value);
    if (Range.finite() && Type.contains(Range))
      return Value;
    if (Range.finite() && Type.finite()) {
      Integer Modulus = Integer(1) << X.width();
      Integer Wraps = floorDivide(Range.Least - Type.Least, Modulus);
      if (Wraps == floorDivide(Range.Most - Type.Least, Modulus))
        return Value - wide(Wraps * Modulus);
    }
  }
  // It may lie at a known distance from a value that has wrapped already. That
  // value may contain it, and then asks for it again.
  const bool Outermost = Measured.insert(X.node()).second;
  const scope_exit Done([&] {
    if (Outermost)
      Measured.erase(X.node());
  });
  for (Term Anchor : Anchors) {
    Term Other = Anchor->Operands[0];
    if (Other.width() != X.width() || X.isConstant() || !Outermost)
      continue;
    Term Near = Anchor + integerOf(X - Other);
    if (Interval Range = rangeOf(Near); Range.finite() && Type.contains(Range))
      return Near;
  }
  return Signed ? sext(X, Exact) : zext(X, Exact);
}

/// Null unless \p Wide is known not to wrap. \p Range is one value, or has one
/// infinite end.
Term Presolver::isWithin(Term Wide, Interval Range) {
  std::optional<Form> F = formOf(Wide);
  if (!F || !rangeOf(Wide).finite())
    return {};
  if (!F->Sum.exists())
    return T.truth(Range.contains(Interval::of(F->Offset)));
  auto Shift = [&](Integer N) {
    return N == Infinity || N == -Infinity ? N : N - F->Offset;
  };
  Interval Wanted =
      Interval{Shift(Range.Least), Shift(Range.Most)}.over(F->Factor);
  Interval Actual = rangeOf(F->Sum);
  if (Wanted.contains(Actual) || (Wanted & Actual).empty())
    return T.truth(Wanted.contains(Actual));
  if (Wanted.Least <= Actual.Least)
    return slt(F->Sum, wide(Wanted.Most + 1));
  if (Wanted.Most >= Actual.Most)
    return !slt(F->Sum, wide(Wanted.Least));
  return eq(F->Sum, wide(Wanted.Least));
}

Term Presolver::compare(Kind How, Term A, Term B) {
  unsigned Width = A.width();
  if (Width == 1 || Width > Exact || (Width == Exact && How == Kind::ULess))
    return {};
  if (Width == Exact && !(rangeOf(A).finite() && rangeOf(B).finite()))
    return {};
  if (How != Kind::Equal) {
    auto Value = [&](Term X) {
      return Width == Exact ? X : reduce(X, How == Kind::SLess);
    };
    Term Left = Value(A);
    Term Right = Value(B);
    return rangeOf(Left).finite() && rangeOf(Right).finite()
               ? isWithin(Left - Right, {-Infinity, -1})
               : Term();
  }

  Term Left = integerOf(A);
  Term Difference = Left - integerOf(B);
  Interval Range = rangeOf(Difference);
  if (!Range.finite())
    return {};
  if (Width >= 124)
    return Width == Exact ? isWithin(Difference, {0, 0}) : Term();
  Integer Modulus = Integer(1) << Width;
  Interval Wraps = Range.over(Modulus);
  if (Wraps.empty())
    return T.truth(false);
  return Wraps.Least == Wraps.Most
             ? isWithin(Difference, Interval::of(Wraps.Least * Modulus))
             : Term();
}

Term Presolver::rewriteApplication(Term X, ArrayRef<Term> In) {
  const Symbol &S = *X->Function;
  if (Term Value = definitionOf(X); Value.exists())
    return rewrite(Value);
  if (In == ArrayRef(X->Operands))
    return X;
  if (S.Opcode)
    return binary(S.Opcode, In[1], In[0]);
  if (S.Pivots &&
      all_of(In.take_front(S.Pivots), std::mem_fn(&Term::isConstant)))
    if (Term Meant = S.Meaning(In); Meant.exists())
      return rewrite(Meant);
  return rebuild(X, In);
}

Term Presolver::rewriteNew(Term X) {
  SmallVector<Term, 3> In;
  for (Term Operand : X->Operands) {
    In.push_back(rewrite(Operand));
    if (In.size() > 1 || !In[0].isConstant())
      continue;
    if (X->What == Kind::Ite)
      return rewrite(X->Operands[In[0].isTrue() ? 1 : 2]);
    if (X->What == Kind::And && In[0].isZero())
      return In[0];
  }

  Term Result;
  switch (X->What) {
  case Kind::Apply:
    return rewriteApplication(X, In);
  case Kind::Equal:
  case Kind::ULess:
  case Kind::SLess:
    Result = compare(X->What, In[0], In[1]);
    break;
  case Kind::ZExt:
  case Kind::SExt:
    if (X.width() == Exact)
      Result = reduce(In[0], X->What == Kind::SExt);
    break;
  case Kind::Concat:
    // Simplifying it could bring back the word whose meaning it is.
    if (In != X->Operands && !(In[0].isConstant() && In[1].isConstant()))
      return T.intern({Kind::Concat, X.width(), In});
    break;
  default:
    break;
  }
  if (Result.exists())
    return Result;
  return In == X->Operands ? X : rebuild(X, In);
}

Term Presolver::rewrite(Term X) {
  if (X.isConstant())
    return X;
  if (Term Known = Rewritten.lookup(X.node()); Known.exists())
    return Known;
  Term Result = rewriteNew(X);
  bool Negated = Result->What == Kind::Not;
  if (auto Known = Truths.find((Negated ? !Result : Result).node());
      Known != Truths.end())
    Result = T.truth(Known->second != Negated);
  return Rewritten[X.node()] = Result;
}

} // namespace ptrfuzz::smt
