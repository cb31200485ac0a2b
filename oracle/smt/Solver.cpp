#include "oracle/smt/Solver.h"
#include "oracle/smt/Lowering.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Z3 keeps some memory for each query, so it is started anew after this many.
static constexpr unsigned QueriesPerContext = 500;
/// How often one try may go back to Z3 with what it has learnt.
static constexpr unsigned MaxRounds = 40;

static unsigned knob(const char *N, unsigned D) { return getenv(N) ? atoi(getenv(N)) : D; }

struct Solver::State {
  State() : Incremental(Context, z3::solver::simple()) {
    z3::params Settings(Context);
    Settings.set("arith.solver", knob("ARITH", 2));
    Settings.set("relevancy", knob("RELEV", 0));
    Settings.set("auto_config", false);
    Settings.set("ctrl_c", false);
    Incremental.set(Settings);
  }

  z3::context Context;
  z3::solver Incremental;
  unsigned Queries = 0;
};

Solver::Solver() = default;
Solver::~Solver() = default;

namespace {
class Z3Model : public Model {
public:
  Z3Model(const z3::model &Chosen, const Lowering &Lowered)
      : Chosen(Chosen), Lowered(Lowered) {
    for (auto [Index, Entry] : enumerate(Lowered.Applications))
      Positions[Entry.first.node()] = Index;
  }

  APInt value(Term T) override { return evaluate(T)->value(); }

  bool decides(Term Application) const override {
    return Positions.contains(Application.node());
  }

  Term evaluate(Term T) {
    if (T.isConstant())
      return T;
    if (Term Known = Values.lookup(T.node()); Known.exists())
      return Known;
    Term Result = evaluateNew(T);
    return Values[T.node()] = Result;
  }

  SmallVector<Term, 3> operandsOf(Term T) {
    return map_to_vector<3>(T->Operands, [&](Term X) { return evaluate(X); });
  }

z3::model Chosen;

private: Term ask(Term T, const z3::expr &E) const {
    z3::expr Value = Chosen.eval(E, /*model_completion=*/true);
    if (Value.is_bool())
      return T->Owner->truth(Value.is_true());
    StringRef Digits = Z3_get_numeral_string(Value.ctx(), Value);
    APInt Number(std::max(T.width(), APInt::getSufficientBitsNeeded(Digits, 10)),
                 Digits, 10);
    return T->Owner->constant(Number.zextOrTrunc(T.width()));
  }

  Term evaluateNew(Term T) {
    if (T->What == Kind::Ite)
      return evaluate(T->Operands[holds(T->Operands[0]) ? 1 : 2]);
    if (auto Known = Positions.find(T.node()); Known != Positions.end())
      return ask(T, Lowered.Applications[Known->second].second);
    SmallVector<Term, 3> In = operandsOf(T);
    if (T->What != Kind::Apply)
      return rebuild(T, In);
    if (T->Function->Meaning)
      if (Term Meant = T->Function->Meaning(In); Meant.exists())
        return evaluate(Meant);
    for (const auto &[Other, Value] : Lowered.Applications)
      if (Other->Function == T->Function && decides(Other) &&
          operandsOf(Other) == In)
        return evaluate(Other);
    return T.like(0);
  }

  const Lowering &Lowered;
  DenseMap<const Node *, size_t> Positions;
  DenseMap<const Node *, Term> Values;
};
} // namespace

/// The tries in one theory.
class Query::Attempt {
public:
  Attempt(const Query &Q, const z3::solver &Engine, bool Incremental)
      : Q(Q), Engine(Engine), Incremental(Incremental) {
    if (Incremental)
      this->Engine.push();
    Lowered = Incremental ? lowerToIntegers(this->Engine)
                          : lowerToBitVectors(this->Engine);
    for (Term Fact : Q.Facts)
      add(Fact);
  }

  ~Attempt() {
    if (Incremental)
      Z3_solver_pop(Engine.ctx(), Engine, 1);
  }

  Result check(Term Goal, function_ref<bool(Model &)> Accept) {
    Left = Q.Limits.Units;
    z3::expr_vector Wanted(Engine.ctx());
    if (Incremental) {
      Wanted.push_back(literalFor(Lowered->formula(Goal)));
    } else {
      add(Goal);
      addLeftOut();
    }
    const unsigned Unpinned = Wanted.size();
    for (unsigned Round = 0; Round < MaxRounds; ++Round) {
      z3::check_result Answer = solve(Wanted);
      if (Answer == z3::unknown)
        break;
      if (Answer == z3::unsat) {
        if (Wanted.size() == Unpinned)
          return Result::Impossible;
        Wanted.resize(Unpinned);
        continue;
      }
      if (addLeftOut())
        continue;
      Z3Model Found(Engine.get_model(), *Lowered);
      if (Accept(Found))
        return Result::Accepted;
      if (!learn(Found, Wanted))
        return Result::Rejected;
    }
    return Result::GaveUp;
  }

private:
  void add(Term Fact) {
    if (!Fact.isTrue())
      Engine.add(Lowered->formula(Fact));
  }

  z3::expr literalFor(const z3::expr &Fact) {
    std::string Name = "wanted" + std::to_string(Literals++);
    z3::expr Literal = Engine.ctx().bool_const(Name.c_str());
    Engine.add(z3::implies(Literal, Fact));
    return Literal;
  }

  uint64_t unitsSpent() const {
    z3::stats Figures = Engine.statistics();
    for (unsigned I = 0; I < Figures.size(); ++I)
      if (Figures.key(I) == "rlimit count")
        return Figures.is_uint(I) ? Figures.uint_value(I)
                                  : uint64_t(Figures.double_value(I));
    return 0;
  }

  z3::check_result solve(const z3::expr_vector &Wanted) {
    auto Time = std::chrono::duration_cast<std::chrono::milliseconds>(
        Q.Limits.Deadline - std::chrono::steady_clock::now());
    if (Time.count() <= 0 || Left == 0)
      return z3::unknown;
    // Setting these on the solver would make it read all its settings again.
    Engine.ctx().set("rlimit", std::to_string(Left).c_str());
    Engine.ctx().set("timeout", std::to_string(Time.count()).c_str());
    uint64_t Before = unitsSpent();
    auto T0 = std::chrono::steady_clock::now();
    z3::check_result Answer =
        Wanted.empty() ? Engine.check() : Engine.check(Wanted);
    if (getenv("TRACE")) errs() << (Incremental ? "int " : "bv ") << Answer << " units " << unitsSpent() - Before << " us " << std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - T0).count() << " pins " << Wanted.size() << "\n";
    if (getenv("DUMP")) errs() << Engine.to_smt2();
    Left -= std::min(Left, unitsSpent() - Before);
    return Answer;
  }

  /// Adds the seldom facts, and the meanings that need no pivot.
  bool addLeftOut() {
    bool Added = !HasSeldom && !Q.Seldom.empty();
    if (!std::exchange(HasSeldom, true))
      for (Term Fact : Q.Seldom)
        add(Fact);
    for (; Defined < Lowered->Applications.size(); ++Defined) {
      Term T = Lowered->Applications[Defined].first;
      if (T->Function->Meaning && T->Function->Pivots == 0) {
        add(eq(T, T->Function->Meaning(T->Operands)));
        Added = true;
      }
    }
    return Added;
  }

  /// Teaches Z3 the functions that \p Found gets wrong. It would rather move on
  /// to other arguments than honour that, so it is first asked to keep them.
  bool learn(Z3Model &Found, z3::expr_vector &Wanted) {
    SmallVector<std::pair<Term, Term>> Lessons;
    for (const auto &[T, Value] : Lowered->Applications) {
      const Symbol &S = *T->Function;
      if (!S.Pivots)
        continue;
      SmallVector<Term, 3> Values = Found.operandsOf(T);
      Term Right = S.Meaning(Values);
      if (!Right.exists() || Found.evaluate(Right) == Found.evaluate(T))
        continue;
      SmallVector<Term, 3> In = T->Operands;
      if (S.Opcode == Instruction::Mul &&
          Values[1]->value().abs().ult(Values[0]->value().abs())) {
        std::swap(In[0], In[1]);
        std::swap(Values[0], Values[1]);
      }
      Term Same = T->Owner->truth(true);
      for (unsigned I = 0; I < S.Pivots; ++I)
        Same = Same && eq(std::exchange(In[I], Values[I]), Values[I]);
      Lessons.emplace_back(Same, eq(T, S.Meaning(In)));
    }
    std::vector<z3::expr> Pins;
    bool Corrected = Lowered->correct(Found.Chosen, Pins);
    for (auto [Same, Lesson] : Lessons) {
      add(implies(Same, Lesson));
      if (Incremental)
        Pins.push_back(Lowered->formula(Same));
    }
    for (const z3::expr &Pin : Pins)
      Wanted.push_back(literalFor(Pin));
    return Corrected || !Lessons.empty();
  }

  const Query &Q;
  z3::solver Engine;
  bool Incremental;
  std::unique_ptr<Lowering> Lowered;
  uint64_t Left = 0;
  bool HasSeldom = false;
  size_t Defined = 0; unsigned Literals = 0;
};

Query::Query(Solver &Z3, const Budget &Limits, ArrayRef<Term> Facts,
             ArrayRef<Term> Seldom, Theory Use)
    : Z3(Z3), Limits(Limits), Facts(Facts), Seldom(Seldom), Use(Use) {}

Query::~Query() = default;

Query::Result Query::check(Term Goal, function_ref<bool(Model &)> Accept) {
  if (Goal.isZero())
    return Result::Impossible;
  if (!Integers && (!Z3.Z3 || ++Z3.Z3->Queries == QueriesPerContext))
    Z3.Z3 = std::make_unique<Solver::State>();

  if (Use != Theory::BitVectors) {
    if (!Integers)
      Integers = std::make_unique<Attempt>(*this, Z3.Z3->Incremental, true);
    Result Answer = Integers->check(Goal, Accept);
    if (Answer != Result::GaveUp || Use == Theory::Integers || knob("NOBV", 0))
      return Answer;
  }
  z3::solver Once(Z3.Z3->Context, "QF_UFBV");
  Once.set("ctrl_c", false);
  return Attempt(*this, Once, false).check(Goal, Accept);
}

} // namespace ptrfuzz::smt
