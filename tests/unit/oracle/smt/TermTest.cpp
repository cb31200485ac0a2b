// Random terms against APInt: as they are simplified, and as Z3 sees them in
// each theory.

#include "oracle/smt/solver/Term.h"
#include "oracle/smt/solver/Solver.h"
#include "support/Random.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;
using namespace ptrfuzz::smt;

namespace {
/// A term, and its value when each variable has the one that was drawn for it.
struct Sample {
  Term Is;
  APInt Value;
};

class Sampler {
public:
  explicit Sampler(uint64_t Seed) : Rng(Seed) {}

  unsigned width() { return Rng.pick({1, 2, 3, 8, 8, 16, 33, 64, 64, 70}); }

  /// Parts come back often, as most simplifications need them to.
  Sample draw(unsigned Width, unsigned Depth) {
    std::vector<Sample> &Known = Made[Width];
    if (!Known.empty() && Rng.oneIn(Depth ? 6 : 2))
      return Rng.pick(Known);
    return Known.emplace_back(Depth ? operation(Width, Depth - 1)
                                    : leaf(Width));
  }

  /// The value of \p X, by putting in those of the variables.
  Term evaluate(Term X) {
    if (Term Known = Values.lookup(X.node()); Known.exists())
      return Known;
    auto In =
        map_to_vector<3>(X->Operands, [&](Term Y) { return evaluate(Y); });
    Term Result =
        X->What == Kind::Apply ? X->Function->Meaning(In) : rebuild(X, In);
    return Values[X.node()] = Result;
  }

  Terms T;
  Random Rng;
  std::map<unsigned, std::vector<Sample>> Made;
  std::vector<Term> Pins;

private:
  APInt number(unsigned Width) {
    APInt Near(Width, 0);
    if (Rng.oneIn(3))
      Near = APInt(128, {Rng.next(), Rng.next()}).trunc(Width);
    else if (Rng.oneIn(2))
      Near.setBit(Rng.oneIn(2) ? Width - 1 : Rng.below(Width));
    return Near + APInt(128, Rng.between(-2, 3), true).trunc(Width);
  }

  Sample leaf(unsigned Width) {
    APInt Value = number(Width);
    if (Rng.oneIn(3))
      return {T.constant(Value), Value};
    Term Variable = T.fresh(Width);
    Values[Variable.node()] = T.constant(Value);
    Pins.push_back(eq(Variable, T.constant(Value)));
    return {Variable, Value};
  }

  Sample arithmetic(const Sample &A, const Sample &B) {
    using I = Instruction;
    auto Opcode =
        Rng.pick({I::Add, I::Sub, I::Mul, I::And, I::Or, I::Xor, I::Shl,
                  I::LShr, I::AShr, I::UDiv, I::URem, I::SDiv, I::SRem});
    const APInt &X = A.Value;
    const APInt &Y = B.Value;
    if ((I::isShift(Opcode) && Y.uge(Y.getBitWidth())) ||
        (I::isIntDivRem(Opcode) &&
         (Y.isZero() || (Y.isAllOnes() && X.isMinSignedValue()))))
      Opcode = I::Add;
    Term Result = binary(Opcode, A.Is, B.Is);
    switch (Opcode) {
    case I::Add:
      return {Result, X + Y};
    case I::Sub:
      return {Result, X - Y};
    case I::Mul:
      return {Result, X * Y};
    case I::And:
      return {Result, X & Y};
    case I::Or:
      return {Result, X | Y};
    case I::Xor:
      return {Result, X ^ Y};
    case I::Shl:
      return {Result, X.shl(Y)};
    case I::LShr:
      return {Result, X.lshr(Y)};
    case I::AShr:
      return {Result, X.ashr(Y)};
    case I::UDiv:
      return {Result, X.udiv(Y)};
    case I::URem:
      return {Result, X.urem(Y)};
    case I::SDiv:
      return {Result, X.sdiv(Y)};
    default:
      return {Result, X.srem(Y)};
    }
  }

  Sample comparison(unsigned Depth) {
    unsigned Width = width();
    Sample A = draw(Width, Depth);
    Sample B = draw(Width, Rng.below(Depth + 1));
    unsigned Narrow = Width > 1 ? Rng.between(1, Width - 1) : 0;
    switch (Rng.below(Narrow ? 5 : 3)) {
    case 0:
      return {eq(A.Is, B.Is), APInt(1, A.Value == B.Value)};
    case 1:
      return {ult(A.Is, B.Is), APInt(1, A.Value.ult(B.Value))};
    case 2:
      return {slt(A.Is, B.Is), APInt(1, A.Value.slt(B.Value))};
    case 3:
      return {fits(A.Is, Narrow, true), APInt(1, A.Value.isSignedIntN(Narrow))};
    default:
      return {fits(A.Is, Narrow, false), APInt(1, A.Value.isIntN(Narrow))};
    }
  }

  Sample resized(unsigned Width, unsigned Depth) {
    unsigned From = width();
    Sample A = draw(From, Depth);
    if (From > Width) {
      unsigned Low = Rng.oneIn(2) ? 0 : Rng.below(From - Width + 1);
      return {extract(A.Is, Low, Width), A.Value.extractBits(Width, Low)};
    }
    if (From < Width && Rng.oneIn(3)) {
      Sample High = draw(Width - From, Depth);
      return {concat(High.Is, A.Is), High.Value.concat(A.Value)};
    }
    return Rng.oneIn(2) ? Sample{zext(A.Is, Width), A.Value.zext(Width)}
                        : Sample{sext(A.Is, Width), A.Value.sext(Width)};
  }

  Sample operation(unsigned Width, unsigned Depth) {
    if (Width == 1 && Rng.oneIn(3))
      return comparison(Depth);
    if (Rng.oneIn(4))
      return resized(Width, Depth);
    Sample A = draw(Width, Depth);
    Sample B = draw(Width, Rng.below(Depth + 1));
    if (!Rng.oneIn(4))
      return arithmetic(A, B);
    Sample C = draw(1, Depth);
    return {ite(C.Is, A.Is, B.Is), C.Value.isOne() ? A.Value : B.Value};
  }

  DenseMap<const Node *, Term> Values;
};
} // namespace

TEST(Term, SimplificationsKeepTheValue) {
  unsigned Checked = 0;
  for (unsigned Seed = 0; Seed < 4000; ++Seed) {
    Sampler S(Seed);
    for (unsigned I = 0; I < 4; ++I)
      S.draw(S.width(), 4);
    for (const std::vector<Sample> &Samples : make_second_range(S.Made))
      for (const auto &[Is, Value] : Samples) {
        ASSERT_TRUE(S.evaluate(Is) == S.T.constant(Value)) << "seed " << Seed;
        Checked += !Is.isConstant();
      }
  }
  EXPECT_GE(Checked, 100'000U);
  RecordProperty("terms", Checked);
}

static void expectExactLowering(Theory Use, unsigned Cases) {
  Solver Z3;
  unsigned Decided = 0;
  for (unsigned Seed = 0; Seed < Cases; ++Seed) {
    Sampler S(Seed);
    Sample X = S.draw(S.width(), 3);
    while (X.Is.isConstant())
      X = S.draw(S.width(), 3);
    Query Z(
        Z3,
        {500'000, std::chrono::steady_clock::now() + std::chrono::minutes(1)},
        S.Pins, {}, Use);
    // Turning every model down leaves only those that get all functions right.
    auto Never = [](Model &) { return false; };
    Term Right = eq(X.Is, S.T.constant(X.Value));
    Query::Result Same = Z.check(Right, Never);
    Query::Result Other = Z.check(!Right, Never);
    EXPECT_NE(Same, Query::Result::Impossible) << "seed " << Seed;
    EXPECT_NE(Other, Query::Result::Rejected) << "seed " << Seed;
    Decided +=
        Same == Query::Result::Rejected && Other == Query::Result::Impossible;
  }
  EXPECT_GE(Decided, Cases * 9 / 10);
  testing::Test::RecordProperty("decided", Decided);
}

TEST(Term, IntegersKeepTheValue) {
  expectExactLowering(Theory::Integers, 1500);
}

TEST(Term, BitVectorsKeepTheValue) {
  expectExactLowering(Theory::BitVectors, 200);
}
