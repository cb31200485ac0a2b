// Truth values, choices and comparisons, simplified as they are made.

#include "oracle/smt/solver/Term.h"

using namespace llvm;

namespace ptrfuzz::smt {

static Term predicate(Kind What, ArrayRef<Term> Operands) {
  return Operands[0]->Owner->intern({What, 1, to_vector<3>(Operands)});
}

static bool areOpposite(Term A, Term B) {
  return (A->What == Kind::Not && A->Operands[0] == B) ||
         (B->What == Kind::Not && B->Operands[0] == A);
}

Term operator!(Term A) {
  assert(A.width() == 1 && "not a truth value");
  if (A.isConstant())
    return A->Owner->truth(A.isZero());
  return A->What == Kind::Not ? A->Operands[0] : predicate(Kind::Not, A);
}

Term operator&&(Term A, Term B) {
  assert(A.width() == 1 && B.width() == 1 && "not truth values");
  for (auto [X, Y] : {std::pair(A, B), std::pair(B, A)}) {
    if (X.isZero() || Y.isTrue() || X == Y)
      return X;
    if (X->What != Kind::And)
      continue;
    for (Term Part : X->Operands) {
      if (Part == Y)
        return X;
      if (areOpposite(Part, Y))
        return A.like(0);
    }
  }
  if (areOpposite(A, B))
    return A.like(0);
  if (A->Id > B->Id)
    std::swap(A, B);
  return predicate(Kind::And, {A, B});
}

Term operator||(Term A, Term B) {
  // Where two branches meet, this brings back the condition ahead of them.
  if (A->What == Kind::And && B->What == Kind::And)
    for (unsigned I : {0, 1})
      for (unsigned J : {0, 1})
        if (A->Operands[I] == B->Operands[J])
          return A->Operands[I] && (A->Operands[1 - I] || B->Operands[1 - J]);
  for (auto [X, Y] : {std::pair(A, B), std::pair(B, A)})
    if (X->What == Kind::And && is_contained(X->Operands, Y))
      return Y;
  return !(!A && !B);
}

Term ite(Term Condition, Term Then, Term Else) {
  assert(Then.width() == Else.width() && "the arms differ in width");
  if (Condition.isTrue() || Then == Else)
    return Then;
  if (Condition.isZero())
    return Else;
  if (Condition->What == Kind::Not)
    return ite(Condition->Operands[0], Else, Then);
  if (Then->What == Kind::Ite && Then->Operands[0] == Condition)
    return ite(Condition, Then->Operands[1], Else);
  if (Else->What == Kind::Ite && Else->Operands[0] == Condition)
    return ite(Condition, Then, Else->Operands[2]);
  if (Then.width() == 1 && Then.isConstant())
    return Then.isTrue() ? Condition || Else : !Condition && Else;
  if (Then.width() == 1 && Else.isConstant())
    return Else.isTrue() ? !Condition || Then : Condition && Then;
  return Then->Owner->intern(
      {Kind::Ite, Then.width(), {Condition, Then, Else}});
}

Term mapChoices(Term Choice, function_ref<Term(Term)> Map) {
  SmallDenseMap<const Node *, Term> Done;
  auto Visit = [&](auto &Self, Term T) -> Term {
    if (Term Known = Done.lookup(T.node()); Known.exists())
      return Known;
    Term Result;
    if (T->What == Kind::Ite) {
      Term Then = Self(Self, T->Operands[1]);
      Result = ite(T->Operands[0], Then, Self(Self, T->Operands[2]));
    } else {
      Result = Map(T);
    }
    return Done[T.node()] = Result;
  };
  return Visit(Visit, Choice);
}

static Term equalsConstant(Term A, Term Constant) {
  Terms &T = *A->Owner;
  if (A->What == Kind::ZExt) {
    unsigned Width = A->Operands[0].width();
    return Constant->value().isIntN(Width)
               ? eq(A->Operands[0], zext(Constant, Width))
               : T.truth(false);
  }
  if (A->What != Kind::Ite || !(A->Operands[1]->Table || A->Operands[2]->Table))
    return predicate(Kind::Equal, {A, Constant});
  std::pair Key(A.node(), Constant.node());
  if (Term Known = T.Comparisons.lookup(Key); Known.exists())
    return Known;
  Term Then = eq(A->Operands[1], Constant);
  Term Result = ite(A->Operands[0], Then, eq(A->Operands[2], Constant));
  return T.Comparisons[Key] = Result;
}

Term eq(Term A, Term B) {
  assert(A.width() == B.width() && "the sides differ in width");
  if (A == B || (A.isConstant() && B.isConstant()))
    return A->Owner->truth(A == B);
  if (A.isConstant() || (!B.isConstant() && A->Id > B->Id))
    std::swap(A, B);
  if (A.width() == 1)
    return ite(B, A, !A);
  if (B.isConstant())
    return equalsConstant(A, B);
  if (A->What == Kind::Sum || B->What == Kind::Sum)
    if (Term Difference = A - B; Difference.isConstant())
      return A->Owner->truth(Difference.isZero());
  return predicate(Kind::Equal, {A, B});
}

Term ult(Term A, Term B) {
  assert(A.width() == B.width() && "the sides differ in width");
  if (A.isConstant() && B.isConstant())
    return A->Owner->truth(A->value().ult(B->value()));
  if (A == B || B.isZero())
    return A->Owner->truth(false);
  return A.width() == 1 ? !A && B : predicate(Kind::ULess, {A, B});
}

Term slt(Term A, Term B) {
  assert(A.width() == B.width() && "the sides differ in width");
  if (A.isConstant() && B.isConstant())
    return A->Owner->truth(A->value().slt(B->value()));
  if (A.isConstant() && B->Table)
    return mapChoices(B, [&](Term X) { return slt(A, X); });
  if (B.isConstant() && A->Table)
    return mapChoices(A, [&](Term X) { return slt(X, B); });
  if (A == B)
    return A->Owner->truth(false);
  return A.width() == 1 ? A && !B : predicate(Kind::SLess, {A, B});
}

} // namespace ptrfuzz::smt
