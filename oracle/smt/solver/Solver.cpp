#include "oracle/smt/solver/Solver.h"
#include "oracle/smt/solver/Lowering.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Z3 keeps some memory for each query, so it is started anew after this many.
static constexpr unsigned QueriesPerContext = 500;
/// How often one try may go back to Z3 with what it has learnt.
static constexpr unsigned MaxRounds = 60;

/// Turning more than this into bits takes seconds, which no budget counts.
static constexpr size_t MaxBitVectorNodes = 300;

/// The size of the lowerings that a solver can take, however it has started.
static constexpr uint64_t LeastRoom = 600;

/// About what making, presolving and lowering terms costs, in Z3's units.
static constexpr uint64_t UnitsPerQuery = 1000;
static constexpr uint64_t UnitsPerTerm = 6;
static constexpr uint64_t UnitsPerOperation = 8;

struct Solver::State {
  State() : Integers(Context, z3::solver::simple()) {
    z3::params Settings(Context);
    // The older arithmetic decides as much here, in a third of the time.
    Settings.set("arith.solver", 2U);
    Settings.set("auto_config", false);
    Settings.set("ctrl_c", false);
    Integers.set(Settings);
  }

  z3::context Context;
  z3::solver Integers;
  /// The size of the lowerings that Integers can take. Its simplifier's cache
  /// is sized by the terms that exist when it starts, and with too small a one
  /// it takes exponential time.
  uint64_t Room = LeastRoom;
  unsigned Queries = 0;
  /// A solver that was stopped midway gives wrong models from then on.
  bool Spoilt = false;
};

Solver::Solver() = default;
Solver::~Solver() = default;

namespace {
class Z3Model : public Model {
public:
  Z3Model(const z3::model &Chosen, const Lowering &Lowered,
          const Presolver &Known)
      : Chosen(Chosen), Lowered(Lowered), Known(Known) {
    for (auto [Index, Entry] : enumerate(Lowered.Applications))
      Positions[Entry.first.node()] = Index;
  }

  APInt value(Term T) override { return evaluate(T)->value(); }

  bool decides(Term Application) override {
    return Application->What == Kind::Apply && twinOf(Application).exists();
  }

  Term evaluate(Term T) {
    if (T.isConstant())
      return T;
    if (Term Value = Values.lookup(T.node()); Value.exists())
      return Value;
    Term Result = evaluateNew(T);
    return Values[T.node()] = Result;
  }

  SmallVector<Term, 3> operandsOf(Term T) {
    return map_to_vector<3>(T->Operands, [&](Term X) { return evaluate(X); });
  }

  z3::model Chosen;

private:
  /// An application that Z3 knows, with the function and values of \p T.
  Term twinOf(Term T) {
    if (Positions.contains(T.node()))
      return T;
    SmallVector<Term, 3> In = operandsOf(T);
    for (const auto &[Other, Value] : Lowered.Applications)
      if (Other->Function == T->Function && operandsOf(Other) == In)
        return Other;
    return {};
  }

  Term ask(Term T, const z3::expr &E) const {
    z3::expr Value = Chosen.eval(E, /*model_completion=*/true);
    if (Value.is_bool())
      return T->Owner->truth(Value.is_true());
    return T->Owner->constant(numberIn(Value).sextOrTrunc(T.width()));
  }

  Term evaluateNew(Term T) {
    if (T->What == Kind::Ite)
      return evaluate(T->Operands[holds(T->Operands[0]) ? 1 : 2]);
    if (T->What != Kind::Apply)
      return rebuild(T, operandsOf(T));
    if (auto Position = Positions.find(T.node()); Position != Positions.end())
      return ask(T, Lowered.Applications[Position->second].second);
    if (Term Value = Known.definitionOf(T); Value.exists())
      return evaluate(Value);
    if (std::optional<Interval> Range = Known.boundsOf(T))
      return T->Owner->constant(toAPInt(
          std::clamp<Integer>(0, Range->Least, Range->Most), T.width()));
    if (T->Function->Meaning)
      if (Term Meant = T->Function->Meaning(operandsOf(T)); Meant.exists())
        return evaluate(Meant);
    Term Twin = twinOf(T);
    return Twin.exists() ? evaluate(Twin) : T.like(0);
  }

  const Lowering &Lowered;
  const Presolver &Known;
  DenseMap<const Node *, size_t> Positions;
  DenseMap<const Node *, Term> Values;
};

/// One try, with one of Z3's solvers.
class Attempt {
public:
  Attempt(z3::solver &Engine, Lowering &Lowered, Presolver &Known,
          const Budget &Limits, uint64_t &Work, bool Incremental)
      : Engine(Engine), Lowered(Lowered), Known(Known), Limits(Limits),
        Work(Work), Left(Limits.Units), Incremental(Incremental) {}

  /// \p Facts is what Z3 is told in place of \p Original.
  Query::Result run(ArrayRef<Term> Facts, ArrayRef<Term> Original,
                    ArrayRef<Term> SeldomFacts,
                    function_ref<bool(Model &)> Accept,
                    function_ref<void()> BeforeAsserting) {
    Seldom = SeldomFacts;
    Lowered.MaxSize = Limits.Units / UnitsPerOperation;
    const scope_exit Charge([&] {
      Work += UnitsPerOperation * std::min(Lowered.Size, Lowered.MaxSize);
    });
    for (Term Fact : Facts)
      add(Fact);
    if (!Incremental)
      addLeftOut();
    BeforeAsserting();
    z3::expr_vector Pins(Engine.ctx());
    for (unsigned Round = 0; Round < MaxRounds; ++Round) {
      z3::check_result Answer = solve(Pins);
      if (Answer == z3::unknown)
        break;
      if (Answer == z3::unsat) {
        if (Pins.empty())
          return Query::Result::Impossible;
        Pins.resize(0);
        continue;
      }
      if (addLeftOut())
        continue;
      Z3Model Found(Engine.get_model(), Lowered, Known);
      if (Accept(Found))
        return Query::Result::Accepted;
      if (learn(Found, Pins))
        continue;
      // Only a model that we have checked counts as a counterexample.
      auto Holds = [&](Term Fact) { return Found.holds(Fact); };
      if (all_of(Original, Holds) && all_of(SeldomFacts, Holds))
        return Query::Result::Rejected;
      break;
    }
    return Query::Result::GaveUp;
  }

private:
  void add(Term Fact) {
    if (!Fact.isTrue())
      Lowered.Out.add(Lowered.formula(Fact));
  }

  /// Wide sums help integers, and only burden bit-vectors.
  Term simpler(Term T) { return Incremental ? Known.rewrite(T) : T; }

  uint64_t unitsSpent() const {
    z3::stats Figures = Engine.statistics();
    for (unsigned I = 0; I < Figures.size(); ++I)
      if (Figures.key(I) == "rlimit count")
        return Figures.is_uint(I) ? Figures.uint_value(I)
                                  : uint64_t(Figures.double_value(I));
    return 0;
  }

  z3::check_result solve(const z3::expr_vector &Pins) {
    auto Time = std::chrono::duration_cast<std::chrono::milliseconds>(
        Limits.Deadline - std::chrono::steady_clock::now());
    if (Time.count() <= 0 || Left == 0 || Lowered.Size > Lowered.MaxSize)
      return z3::unknown;
    Engine.add(Lowered.Out.take());
    // Setting these on the solver would make it read all its settings again.
    z3::context &Context = Engine.ctx();
    Context.set("rlimit", std::to_string(Left).c_str());
    Context.set("timeout", std::to_string(Time.count()).c_str());
    uint64_t Before = unitsSpent();
    z3::check_result Answer =
        Pins.empty() ? Engine.check() : Engine.check(Pins);
    uint64_t Spent = unitsSpent() - Before;
    Left -= std::min(Left, Spent);
    Work += Spent;
    Context.set("rlimit", "0");
    return Answer;
  }

  /// Adds the seldom facts, and the meanings that need no pivot.
  bool addLeftOut() {
    bool Added = !Seldom.empty();
    for (Term Fact : std::exchange(Seldom, {}))
      add(simpler(Fact));
    for (; Defined < Lowered.Applications.size(); ++Defined) {
      Term T = Lowered.Applications[Defined].first;
      if (T->Function->Meaning && T->Function->Pivots == 0) {
        add(eq(T, simpler(T->Function->Meaning(T->Operands))));
        Added = true;
      }
    }
    return Added;
  }

  /// Teaches Z3 the functions that \p Found gets wrong. It would rather move on
  /// to other arguments than honour that, so it is first pinned to these.
  bool learn(Z3Model &Found, z3::expr_vector &Pins) {
    SmallVector<std::pair<Term, Term>> Lessons;
    for (const auto &[T, Value] : Lowered.Applications) {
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

    std::vector<z3::expr> Cases;
    Lowered.correct(Found.Chosen, Cases);
    for (auto [Same, Lesson] : Lessons) {
      add(implies(Same, Lesson));
      Cases.push_back(Lowered.formula(Same));
    }
    for (const z3::expr &Case : Incremental ? Cases : decltype(Cases)()) {
      std::string Name = "pin" + std::to_string(PinCount++);
      Pins.push_back(Engine.ctx().bool_const(Name.c_str()));
      Lowered.Out.add(z3::implies(Pins.back(), Case));
    }
    return !Cases.empty();
  }

  z3::solver &Engine;
  Lowering &Lowered;
  Presolver &Known;
  const Budget &Limits;
  uint64_t &Work;
  uint64_t Left;
  bool Incremental;
  ArrayRef<Term> Seldom;
  size_t Defined = 0;
  unsigned PinCount = 0;
};
} // namespace

/// Each term that occurs in \p Pending, once.
static std::vector<Term> partsOf(std::vector<Term> Pending) {
  DenseSet<const Node *> Seen;
  std::vector<Term> Parts;
  while (!Pending.empty()) {
    Term Next = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(Next.node()).second)
      continue;
    Parts.push_back(Next);
    append_range(Pending, Next->Operands);
  }
  return Parts;
}

/// The variables, such as strides, without which products would be linear.
static std::vector<Term> factorsIn(const std::vector<Term> &Facts) {
  auto IsFree = [](Term X) {
    return X->What == Kind::Apply && X->Operands.empty() && !X->Function->Max &&
           X.width() > 1;
  };
  std::vector<Term> Factors;
  for (Term X : partsOf(Facts)) {
    if (!X->Function || X->Function->Opcode != Instruction::Mul)
      continue;
    // A factor with a bounded variable counts iterations, or is an address.
    for (Term Side : X->Operands)
      if (std::vector<Term> Parts = partsOf({Side}); none_of(
              Parts, [](Term Y) { return Y->Function && Y->Function->Max; }))
        for (Term Y : make_filter_range(Parts, IsFree))
          if (!is_contained(Factors, Y))
            Factors.push_back(Y);
  }
  return Factors;
}

Query::Query(Solver &Z3, const Budget &Limits, ArrayRef<Term> Facts,
             ArrayRef<Term> Seldom, Theory Use)
    : Z3(Z3), Limits(Limits), Facts(Facts), Seldom(Seldom), Use(Use) {}

Solver::State &Query::engines() {
  if (!Z3.Z3 || ++Z3.Z3->Queries == QueriesPerContext)
    Z3.Z3 = std::make_unique<Solver::State>();
  return *Z3.Z3;
}

Query::Result Query::tryIntegers(const std::vector<Term> &All,
                                 function_ref<bool(Model &)> Accept) {
  if (Z3.Work >= Z3.MaxWork)
    return Result::GaveUp;
  Terms &T = *All[0]->Owner;
  Z3.Work += UnitsPerQuery + UnitsPerTerm * T.nextId();
  Presolver Known(T);
  std::vector<Term> Simpler = Known.simplify(All);
  if (any_of(Simpler, std::mem_fn(&Term::isZero)))
    return Result::Impossible;
  z3::solver &Engine = engines().Integers;
  Engine.push();
  scope_exit Pop([&] { Engine.pop(); });
  const std::unique_ptr<Lowering> Lowered =
      lowerToIntegers(Engine.ctx(), Known);
  auto MakeRoom = [&] {
    if (Lowered->Size <= Z3.Z3->Room && !Z3.Z3->Spoilt)
      return;
    Z3.Z3->Room = std::max(Lowered->Size, LeastRoom);
    Engine.reset();
    Engine.push();
  };
  Result Answer = Attempt(Engine, *Lowered, Known, Limits, Z3.Work, true)
                      .run(Simpler, All, Seldom, Accept, MakeRoom);
  Z3.Z3->Spoilt = Answer == Result::GaveUp;
  return Answer;
}

Query::Result Query::check(Term Goal, function_ref<bool(Model &)> Accept) {
  if (Goal.isZero())
    return Result::Impossible;
  std::vector<Term> All{Goal};
  append_range(All, Facts);

  if (Use != Theory::BitVectors) {
    if (Result Answer = tryIntegers(All, Accept); Answer != Result::GaveUp)
      return Answer;
    // This proves nothing, but the corner cases of a product are easy to try.
    std::vector<Term> Factors = factorsIn(All);
    for (int64_t Value : {0, 1, -1}) {
      std::vector<Term> Linear = All;
      for (Term Factor : Factors)
        Linear.push_back(eq(Factor, Factor.like(Value)));
      if (!Factors.empty() && tryIntegers(Linear, Accept) == Result::Accepted)
        return Result::Accepted;
    }
    if (Use == Theory::Integers || Z3.Work >= Z3.MaxWork ||
        partsOf(All).size() > MaxBitVectorNodes)
      return Result::GaveUp;
  }
  z3::solver Once(engines().Context, "QF_UFBV");
  Once.set("ctrl_c", false);
  Presolver Nothing(*Goal->Owner);
  return Attempt(Once, *lowerToBitVectors(Once.ctx()), Nothing, Limits, Z3.Work,
                 false)
      .run(All, All, Seldom, Accept, [] {});
}

} // namespace ptrfuzz::smt
