#include "fuzz/Schedule.h"

using namespace llvm;

namespace ptrfuzz {

/// What is assumed of an arm before it has run, and again as its past fades.
static constexpr double UsualCost = 2000;
/// Keeps one lucky program from looking like a rich arm.
static constexpr double Doubt = 1000 * UsualCost;
/// Late in a campaign bugs are rare, and the last one would give its arm all
/// the work that follows yield. So no arm counts as more than this many times
/// as rich as the mean.
static constexpr double MaxLead = 4;
/// How far ahead of its due a shape may be. libFuzzer mutates a program
/// several times in a row.
static constexpr double MaxDebt = 16;

json::Value toJSON(const Outlay &O) {
  return json::Object{{"shape", O.On.Shape},
                      {"subject", O.On.Subject},
                      {"programs", O.Programs},
                      {"cost", O.Cost},
                      {"yield", O.Yield}};
}

bool fromJSON(const json::Value &V, Outlay &O, json::Path P) {
  json::ObjectMapper Keys(V, P);
  return Keys && Keys.map("shape", O.On.Shape) &&
         Keys.map("subject", O.On.Subject) &&
         Keys.map("programs", O.Programs) && Keys.map("cost", O.Cost) &&
         Keys.map("yield", O.Yield);
}

void Ledger::add(const Outlay &More) {
  Outlay &Sum = Sums.try_emplace(More.On, Outlay{More.On, 0}).first->second;
  Sum.Programs += More.Programs;
  Sum.Cost += More.Cost;
  Sum.Yield += More.Yield;
  Unfaded += More.Cost;
  if (Unfaded < HalfLife)
    return;
  Unfaded = 0;
  for (Outlay &Each : make_second_range(Sums))
    for (double *Figure : {&Each.Programs, &Each.Cost, &Each.Yield})
      *Figure /= 2;
}

Outlay Ledger::of(const Arm &A) const {
  auto Entry = Sums.find(A);
  return Entry == Sums.end() ? Outlay{A, 0} : Entry->second;
}

std::vector<Outlay> Ledger::all() const {
  auto Values = make_second_range(Sums);
  return {Values.begin(), Values.end()};
}

std::map<std::string, double> Ledger::sharesBy(std::string Arm::*Name) const {
  std::map<std::string, double> Shares;
  double Total = 0;
  for (const auto &[A, Sum] : Sums) {
    if ((A.*Name).empty() || Sum.Cost == 0)
      continue;
    Shares[A.*Name] += Sum.Cost;
    Total += Sum.Cost;
  }
  for (double &Share : make_second_range(Shares))
    Share /= Total;
  return Shares;
}

Schedule::Schedule(const std::map<Arm, double> &Parts) {
  double Total = sum_of(make_second_range(Parts));
  for (const auto &[A, Part] : Parts)
    Arms[A].Part = Part / Total;
  plan();
}

void Schedule::record(const Outlay &More) {
  Past.add(More);
  Planned = false;
}

void Schedule::plan() {
  auto Richness = [](const Outlay &O) { return O.Yield / (O.Cost + Doubt); };
  double Mean = 0;
  for (const auto &[A, Plan] : Arms) {
    Mean += Plan.Part * Richness(Past.of(A));
    Shapes[A.Shape].Pace = 0;
  }
  for (auto &[A, Plan] : Arms) {
    Outlay Sum = Past.of(A);
    double Lead = Mean > 0 ? std::min(Richness(Sum) / Mean, MaxLead) : 1;
    double Share = Plan.Part * (1 + Lead);
    Plan.Pace = Share * (Sum.Programs + 1) / (Sum.Cost + UsualCost);
    double &Fastest = Shapes[A.Shape].Pace;
    Fastest = std::max(Fastest, Plan.Pace);
  }
  Planned = true;
}

const Shape *Schedule::next(const Shape *Wish) {
  if (!Planned)
    plan();
  double Total = 0;
  for (const ShapePlan &Plan : make_second_range(Shapes))
    Total += Plan.Pace;
  for (ShapePlan &Plan : make_second_range(Shapes))
    Plan.Credit += Plan.Pace / Total;
  auto Chosen = Wish ? Shapes.find(Wish->Name.str()) : Shapes.end();
  if (Chosen == Shapes.end() || Chosen->second.Credit < -MaxDebt)
    Chosen = std::ranges::max_element(
        Shapes, {}, [](const auto &Entry) { return Entry.second.Credit; });
  --Chosen->second.Credit;
  return findShape(Chosen->first);
}

bool Schedule::takes(const Arm &A, uint64_t Hash) const {
  constexpr unsigned Grain = 1 << 16;
  auto Entry = Arms.find(A);
  return Entry == Arms.end() ||
         static_cast<double>(Hash % Grain) / Grain <
             Entry->second.Pace / Shapes.at(A.Shape).Pace;
}

} // namespace ptrfuzz
