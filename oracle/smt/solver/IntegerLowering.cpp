// Bit-vectors as integers, with wrap-around written out.
//
// A term of W bits becomes an integer that equals it modulo 2^W, and an
// interval that holds that integer. Sums and truncations need no more. Only a
// comparison or an extension brings the integer into range: for free if the
// interval allows no wrap, and by cases if it allows few. A quotient by 2^64
// sends Z3's branch and bound astray, so with many wraps the result is at first
// known only where there is none. Other cases are added as models call for
// them.

#include "oracle/smt/solver/Lowering.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;

namespace ptrfuzz::smt {

namespace {
using Number = DynamicAPInt;

/// An integer that lies in [Least, Most].
struct Ranged {
  z3::expr Value;
  Number Least;
  Number Most;
};

/// An integer that is brought into [Least, Least + Modulus).
struct Wrap {
  Term Of;
  Ranged Raw;
  z3::expr Result;
  Number Least;
  Number Modulus;
  unsigned Corrections = 0;
};

class IntegerLowering : public Lowering {
public:
  IntegerLowering(z3::context &Z3, const Presolver &Learnt)
      : Lowering(Z3), Learnt(Learnt) {}

  z3::expr formula(Term T) override {
    auto Known = Formulas.find(T->Id);
    if (Known == Formulas.end())
      Known = Formulas.emplace(T->Id, newFormula(T)).first;
    return Known->second;
  }

private:
  /// Up to this many wraps are told apart by cases.
  static constexpr int MaxCases = 2;
  static constexpr unsigned MaxSplits = 3;
  static constexpr size_t MaxAnchors = 16;
  /// After this many cases of one wrap, it gets a quotient.
  static constexpr unsigned MaxCorrections = 4;

  static Number power(unsigned Bits) {
    return Number(APInt::getOneBitSet(Bits + 2, Bits));
  }

  z3::expr numeral(const Number &N) {
    auto Known = Numerals.find(N);
    if (Known == Numerals.end()) {
      std::string Text;
      raw_string_ostream(Text) << N;
      Known = Numerals.emplace(N, Z3.int_val(Text.c_str())).first;
    }
    return Known->second;
  }

  Ranged exactly(const Number &N) { return {numeral(N), N, N}; }

  Ranged add(const Ranged &A, const Ranged &B, const Number &Factor) {
    if (++Size > MaxSize)
      return A;
    Number X = B.Least * Factor;
    Number Y = B.Most * Factor;
    z3::expr Part = Factor == 1 ? B.Value : numeral(Factor) * B.Value;
    return {A.Least == 0 && A.Most == 0 ? Part : A.Value + Part,
            A.Least + std::min(X, Y), A.Most + std::max(X, Y)};
  }

  Ranged confine(const z3::expr &Value, const Number &Least,
                 const Number &Most) {
    Out.add(Value >= numeral(Least));
    Out.add(Value <= numeral(Most));
    return {Value, Least, Most};
  }

  /// Rounds down.
  Ranged divide(const Ranged &A, const Number &Divisor) {
    Number Least = floorDiv(A.Least, Divisor);
    Number Most = floorDiv(A.Most, Divisor);
    if (Divisor == 1 || Least == Most)
      return Divisor == 1 ? A : exactly(Least);
    std::pair Key(A.Value.id(), Divisor);
    if (auto Known = Quotients.find(Key); Known != Quotients.end())
      return Known->second.second;

    Ranged Q{numeral(Least), Least, Most};
    if (Most - Least <= MaxCases) {
      for (Number K = Least + 1; K <= Most; ++K)
        Q.Value = z3::ite(A.Value >= numeral(K * Divisor), numeral(K), Q.Value);
    } else {
      std::string Name = "quotient" + std::to_string(Quotients.size());
      Q = confine(Z3.int_const(Name.c_str()), Least, Most);
      confine(add(A, Q, -Divisor).Value, Number(0), Divisor - 1);
    }
    // Z3 reuses the id of an expression that nobody holds.
    Quotients.emplace(Key, std::pair(A.Value, Q));
    return Q;
  }

  Ranged inRange(Term T, bool Signed, unsigned Splits = MaxSplits) {
    std::pair Key(T->Id, Signed);
    auto Known = Reduced.find(Key);
    if (Known == Reduced.end())
      Known = Reduced.emplace(Key, reduce(T, Signed, Splits)).first;
    return Known->second;
  }

  /// Brings W.Raw into range, if there are few ways for it to wrap.
  std::optional<Ranged> byCases(const Wrap &W) {
    Number First = floorDiv(W.Raw.Least - W.Least, W.Modulus);
    Number Last = floorDiv(W.Raw.Most - W.Least, W.Modulus);
    if (Last - First > MaxCases)
      return std::nullopt;
    z3::expr Value = shifted(W, First);
    if (First == Last)
      return Ranged{Value, W.Raw.Least - First * W.Modulus,
                    W.Raw.Most - First * W.Modulus};
    for (Number K = First + 1; K <= Last; ++K)
      Value = z3::ite(W.Raw.Value >= numeral(W.Least + K * W.Modulus),
                      shifted(W, K), Value);
    return Ranged{Value, W.Least, W.Least + W.Modulus - 1};
  }

  Ranged reduce(Term T, bool Signed, unsigned Splits) {
    const Ranged &Raw = congruent(T);
    if (++Size > MaxSize)
      return Raw;
    Wrap New{T, Raw, Raw.Value, Signed ? -power(T.width() - 1) : Number(0),
             power(T.width())};
    Number Most = New.Least + New.Modulus - 1;
    if (std::optional<Ranged> Easy = byCases(New))
      return *Easy;

    // Each arm of a fork may lie near a value that has wrapped already.
    if (auto Choice = Splits ? splitOnChoice(T) : std::nullopt) {
      auto [Condition, Then, Else] = *Choice;
      z3::expr First = inRange(Then, Signed, Splits - 1).Value;
      z3::expr Second = inRange(Else, Signed, Splits - 1).Value;
      return {z3::ite(formula(Condition), First, Second), New.Least, Most};
    }
    // Wrapping at a few bits, as for alignment, is the rule and no exception.
    bool Rare = T.width() >= 8;
    for (size_t I = 0; Rare && I < std::min(Wraps.size(), MaxAnchors); ++I) {
      Wrap Near = Wraps[Wraps.size() - 1 - I];
      if (Near.Modulus != New.Modulus)
        continue;
      const Ranged &Gap = congruent(T - Near.Of);
      if ((Gap.Most - Gap.Least) * 4 > New.Modulus)
        continue;
      Near.Raw = add({Near.Result, Near.Least, Near.Least + Near.Modulus - 1},
                     Gap, Number(1));
      Near.Least = New.Least;
      if (std::optional<Ranged> Easy = byCases(Near)) {
        New.Result = Easy->Value;
        addCase(New, Number(0));
        return *Easy;
      }
    }

    z3::expr_vector Argument(Z3);
    Argument.push_back(Raw.Value);
    New.Result =
        apply((Signed ? "signed" : "unsigned") + std::to_string(T.width()),
              Argument, Z3.int_sort());
    if (Rare)
      addCase(New, Number(0));
    Wraps.push_back(New);
    return confine(New.Result, New.Least, Most);
  }

  z3::expr shifted(const Wrap &W, const Number &Times) {
    return Times == 0 ? W.Raw.Value : W.Raw.Value - numeral(Times * W.Modulus);
  }

  z3::expr addCase(const Wrap &W, const Number &Times) {
    Number From = W.Least + Times * W.Modulus;
    z3::expr Here =
        W.Raw.Value >= numeral(From) && W.Raw.Value < numeral(From + W.Modulus);
    Out.add(z3::implies(Here, W.Result == shifted(W, Times)));
    return Here;
  }

  static Number valueIn(const z3::model &Chosen, const z3::expr &E) {
    return Number(numberIn(Chosen.eval(E, /*model_completion=*/true)));
  }

  void correct(const z3::model &Chosen, std::vector<z3::expr> &Pins) override {

    for (Wrap &W : Wraps) {
      Number Raw = valueIn(Chosen, W.Raw.Value);
      Number Times = floorDiv(Raw - W.Least, W.Modulus);
      if (valueIn(Chosen, W.Result) == Raw - Times * W.Modulus)
        continue;

      Pins.push_back(addCase(W, Times));
      if (++W.Corrections == MaxCorrections) {
        Ranged Count =
            divide(add(W.Raw, exactly(W.Least), Number(-1)), W.Modulus);
        Out.add(W.Result == add(W.Raw, Count, -W.Modulus).Value);
      }
    }
  }

  const Ranged &congruent(Term T) {
    auto Known = Integers.find(T->Id);
    if (Known == Integers.end())
      Known = Integers.emplace(T->Id, newInteger(T)).first;
    return Known->second;
  }

  /// The product of two integers is one function for all widths, so a flag on
  /// a multiplication, which is checked in a wider type, tells about its value.
  Ranged product(Term T) {
    Ranged A = inRange(T->Operands[0], true);
    Ranged B = inRange(T->Operands[1], true);
    z3::func_decl Times =
        Z3.function("times", Z3.int_sort(), Z3.int_sort(), Z3.int_sort());
    auto [Least, Most] = std::minmax({A.Least * B.Least, A.Least * B.Most,
                                      A.Most * B.Least, A.Most * B.Most});
    Ranged P = confine(Times(A.Value, B.Value), Least, Most);
    Out.add(P.Value == Times(B.Value, A.Value));
    for (const auto &[X, Y] :
         {std::pair(A.Value, B.Value), {B.Value, A.Value}}) {
      Out.add(z3::implies(X == 0, P.Value == 0));
      Out.add(z3::implies(X == 1, P.Value == Y));
      Out.add(z3::implies(X > 0 && Y > 0, P.Value >= Y));
      Out.add(z3::implies(X > 0 && Y < 0, P.Value <= Y));
    }
    return P;
  }

  z3::expr application(Term T, const z3::sort &Result) {
    z3::expr_vector Arguments(Z3);
    for (Term Operand : T->Operands)
      Arguments.push_back(Operand.width() == 1 ? formula(Operand)
                                               : inRange(Operand, true).Value);
    return apply(T->Function->Name, Arguments, Result);
  }

  Ranged newApplication(Term T) {
    const Symbol &S = *T->Function;
    if (S.Opcode == Instruction::Mul)
      return product(T);
    z3::expr Value = application(T, Z3.int_sort());
    if (std::optional<Interval> Range = Learnt.boundsOf(T))
      return confine(Value, Number(toAPInt(Range->Least, 128)),
                     Number(toAPInt(Range->Most, 128)));
    if (S.Max)
      return confine(Value, Number(0), Number(APInt(65, *S.Max)));
    if (!is_contained({Instruction::And, Instruction::LShr, Instruction::UDiv,
                       Instruction::URem},
                      S.Opcode))
      return confine(Value, -power(S.Width - 1), power(S.Width - 1) - 1);

    Ranged Left = inRange(T->Operands[1], false);
    z3::expr Right = inRange(T->Operands[0], false).Value;
    Out.add(Value <= Left.Value);
    if (S.Opcode == Instruction::And)
      Out.add(Value <= Right);
    if (S.Opcode == Instruction::URem)
      Out.add(Right == 0 || Value < Right);
    return confine(Value, Number(0), Left.Most);
  }

  Ranged newInteger(Term T) {
    if (T.width() == 1 && T->What != Kind::Extract)
      return {z3::ite(formula(T), Z3.int_val(1), Z3.int_val(0)), Number(0),
              Number(1)};
    ArrayRef<Term> In = T->Operands;
    switch (T->What) {
    case Kind::Constant:
      return exactly(Number(T->value()));
    case Kind::Apply: {
      Ranged Result = newApplication(T);
      Applications.emplace_back(T, Result.Value);
      return Result;
    }
    case Kind::Ite: {
      const Ranged &A = congruent(In[1]);
      const Ranged &B = congruent(In[2]);
      return {z3::ite(formula(In[0]), A.Value, B.Value),
              std::min(A.Least, B.Least), std::max(A.Most, B.Most)};
    }
    case Kind::Sum: {
      Ranged Total = exactly(Number(T->value()));
      for (auto [Atom, Factor] : zip(In, drop_begin(T->Numbers)))
        Total = add(Total, congruent(Atom), Number(Factor));
      return Total;
    }
    case Kind::ZExt:
    case Kind::SExt:
      return inRange(In[0], T->What == Kind::SExt);
    case Kind::Extract:
      return divide(congruent(In[0]), power(T->value().getZExtValue()));
    case Kind::Concat: {
      Ranged Low = inRange(In[1], false);
      return add(Low, congruent(In[0]), power(In[1].width()));
    }
    case Kind::Quotient:
      return divide(inRange(In[0], false),
                    Number(T->value().zext(T.width() + 1)));
    default:
      llvm_unreachable("a truth value of several bits");
    }
  }

  z3::expr equal(Term A, Term B) {
    const Ranged &X = congruent(A);
    const Ranged &Y = congruent(B);
    Number Modulus = power(A.width());
    Number Least = ceilDiv(X.Least - Y.Most, Modulus);
    Number Most = floorDiv(X.Most - Y.Least, Modulus);
    if (Most - Least > MaxCases) {
      z3::expr Left = inRange(A, false).Value;
      return Left == inRange(B, false).Value;
    }
    z3::expr Result = Z3.bool_val(false);
    for (Number K = Least; K <= Most; ++K) {
      z3::expr Case =
          X.Value == (K == 0 ? Y.Value : Y.Value + numeral(K * Modulus));
      Result = K == Least ? Case : Result || Case;
    }
    return Result;
  }

  z3::expr newFormula(Term T) {
    ArrayRef<Term> In = T->Operands;
    switch (T->What) {
    case Kind::Constant:
      return Z3.bool_val(T.isTrue());
    case Kind::Apply: {
      z3::expr Result = application(T, Z3.bool_sort());
      Applications.emplace_back(T, Result);
      return Result;
    }
    case Kind::Not:
      return !formula(In[0]);
    case Kind::And: {
      z3::expr Left = formula(In[0]);
      return Left && formula(In[1]);
    }
    case Kind::Ite: {
      z3::expr Condition = formula(In[0]);
      z3::expr Then = formula(In[1]);
      return z3::ite(Condition, Then, formula(In[2]));
    }
    case Kind::Equal:
      return equal(In[0], In[1]);
    case Kind::ULess:
    case Kind::SLess: {
      Ranged A = inRange(In[0], T->What == Kind::SLess);
      Ranged B = inRange(In[1], T->What == Kind::SLess);
      if (A.Most < B.Least || A.Least >= B.Most)
        return Z3.bool_val(A.Most < B.Least);
      return A.Value < B.Value;
    }
    case Kind::Extract:
      return inRange(T, false).Value == 1;
    default:
      llvm_unreachable("arithmetic on one bit");
    }
  }

  const Presolver &Learnt;
  std::map<unsigned, z3::expr> Formulas;
  std::map<unsigned, Ranged> Integers;
  std::map<Number, z3::expr> Numerals;
  std::map<std::pair<unsigned, bool>, Ranged> Reduced;
  std::vector<Wrap> Wraps;
  std::map<std::pair<unsigned, Number>, std::pair<z3::expr, Ranged>> Quotients;
};
} // namespace

std::unique_ptr<Lowering> lowerToIntegers(z3::context &Z3,
                                          const Presolver &Known) {
  return std::make_unique<IntegerLowering>(Z3, Known);
}

} // namespace ptrfuzz::smt
