// Each pass learns from the facts that are single literals, and rewrites the
// others. Only the ranges and definitions of variables outlast a pass. The rest
// is learnt again, so no fact is ever simplified by what it said itself.

#include "oracle/smt/solver/Presolver.h"
#include "oracle/smt/solver/Scalar.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr unsigned MaxPasses = 8;
static constexpr unsigned PropagationRounds = 3;
static constexpr size_t MaxAnchors = 12;

std::optional<Interval> Presolver::boundsOf(Term Variable) const {
  auto Known = Variables.find(Variable.node());
  return Known == Variables.end() ? std::nullopt : std::optional(Known->second);
}

void Presolver::forget() {
  Rewritten.clear();
  Integers.clear();
  Ranges.clear();
}

/// Notes that \p Sum, which is a form, lies in \p Range.
void Presolver::restrict(Term Sum, Interval Range) {
  Interval Old = rangeOf(Sum);
  Interval New = Old & Range;
  if (New == Old)
    return;
  if (New.empty()) {
    Contradicted = true;
    return;
  }
  Ranges[Sum.node()] = New;
  Term Variable = variableIn(Sum);
  if (!Variable.exists()) {
    Bounds[Sum.node()] = New;
    for (Term Atom : Sum->What == Kind::Sum ? ArrayRef(Sum->Operands) : Sum)
      if (Atom->What == Kind::ZExt && Atom->Operands[0]->What == Kind::Sum &&
          Anchors.size() < MaxAnchors && !is_contained(Anchors, Atom))
        Anchors.push_back(Atom);
    return;
  }
  Variables[Variable.node()] = New;
  // Bounds can creep for ever. A change of sign or of magnitude is what counts.
  Progress |= New.Most - New.Least <= (Old.Most - Old.Least) / 2;
  if (New.Least == New.Most)
    Definitions[Variable.node()] = zext(wide(New.Least), Variable.width());
}

/// A bound on a wrapped value may leave one way for it to have wrapped.
void Presolver::unwrap(Term Atom, Interval Range) {
  if ((Atom->What != Kind::ZExt && Atom->What != Kind::SExt) ||
      Atom->Operands[0].width() >= 124)
    return;
  Term Value = integerOf(Atom->Operands[0]);
  std::optional<Form> F = formOf(Value);
  Interval Shift = rangeOf(Value) + Range * Interval::of(-1);
  if (Value == Atom || !F || !F->Sum.exists() || !Shift.finite())
    return;
  Integer Modulus = Integer(1) << Atom->Operands[0].width();
  if (Interval Wraps = Shift.over(Modulus); Wraps.Least == Wraps.Most)
    restrict(F->Sum, (Range + Interval::of(Wraps.Least * Modulus - F->Offset))
                         .over(F->Factor));
}

void Presolver::propagate(Term Sum, Interval Range) {
  if (Sum->What != Kind::Sum)
    return unwrap(Sum, Range);
  auto FactorOf = [&](size_t I) { return toInteger(Sum->Numbers[I + 1]); };
  for (auto [I, Atom] : enumerate(Sum->Operands)) {
    Interval Own = Range;
    for (auto [J, Other] : enumerate(Sum->Operands))
      if (I != J)
        Own = Own + rangeOf(Other) * Interval::of(-FactorOf(J));
    if (Own.finite())
      restrict(Atom, Own.over(FactorOf(I)));
  }
}

/// Solves "\p Sum is \p Value" for a variable, if it has only variables.
bool Presolver::eliminate(Term Sum, Integer Value) {
  if (Sum->What != Kind::Sum || !all_of(Sum->Operands, [&](Term Atom) {
        Term Variable = variableIn(Atom);
        return Variable.exists() && !definitionOf(Variable).exists();
      }))
    return false;
  for (auto [Atom, Factor] : zip(Sum->Operands, drop_begin(Sum->Numbers))) {
    if (!Factor.abs().isOne())
      continue;
    Term Rest = (wide(Value) - Sum) * Factor + Atom;
    Interval Range = rangeOf(Atom);
    Term Variable = variableIn(Atom);
    Definitions[Variable.node()] = zext(Rest, Variable.width());
    Units.push_back(sle(wide(Range.Least), Rest));
    Units.push_back(sle(Rest, wide(Range.Most)));
    Progress = true;
    return true;
  }
  return false;
}

void Presolver::learn(Term Fact, std::vector<Term> &Rest) {
  if (Fact.isConstant()) {
    Contradicted |= Fact.isZero();
    return;
  }
  if (Fact->What == Kind::And) {
    for (Term Part : Fact->Operands)
      learn(Part, Rest);
    return;
  }
  bool Holds = Fact->What != Kind::Not;
  Term Atom = Holds ? Fact : !Fact;
  if (Atom->What == Kind::And || Atom->What == Kind::Ite) {
    Rest.push_back(Fact);
    return;
  }
  auto [Known, New] = Truths.try_emplace(Atom.node(), Holds);
  Contradicted |= Known->second != Holds;
  if (!New)
    return;
  Units.push_back(Fact);

  if ((Atom->What != Kind::SLess && Atom->What != Kind::Equal) ||
      Atom->Operands[0].width() != Exact || !Atom->Operands[1].isConstant())
    return;
  Term Sum = Atom->Operands[0];
  Integer Limit = toInteger(Atom->Operands[1]->value());
  std::optional<Form> F = formOf(Sum);
  if (!F || F->Sum != Sum || !rangeOf(Sum).finite() ||
      !Interval::of(Limit).finite())
    return;
  if (Atom->What == Kind::SLess)
    restrict(Sum, Holds ? Interval{-Infinity, Limit - 1}
                        : Interval{Limit, Infinity});
  else if (Holds)
    restrict(Sum, {Limit, Limit});
}

std::vector<Term> Presolver::simplify(std::vector<Term> Facts) {
  for (unsigned Pass = 0; Pass < MaxPasses; ++Pass) {
    Progress = false;
    Anchors.clear();
    Bounds.clear();
    Truths.clear();
    forget();
    std::vector<Term> Rest;
    for (Term Unit : std::exchange(Units, {}))
      learn(rewrite(Unit), Rest);
    for (unsigned Round = 0; Round < PropagationRounds; ++Round)
      for (size_t I = 0; I < Bounds.size(); ++I)
        propagate(Bounds.begin()[I].first, Bounds.begin()[I].second);
    for (const auto &[Sum, Range] : Bounds)
      if (Range.Least == Range.Most && Pass + 2 < MaxPasses)
        eliminate(Sum, Range.Least);

    forget();
    size_t Learnt = Units.size();
    for (Term Fact : Facts)
      if (!Contradicted)
        learn(rewrite(Fact), Rest);
    if (Contradicted)
      return {T.truth(false)};
    Facts = std::move(Rest);
    if (!Progress && Units.size() == Learnt)
      break;
  }

  // What is left must not mention a variable that has been replaced.
  append_range(Facts, Units);
  Anchors.clear();
  Bounds.clear();
  Truths.clear();
  forget();
  for (Term &Fact : Facts)
    Fact = rewrite(Fact);
  return Facts;
}

} // namespace ptrfuzz::smt
