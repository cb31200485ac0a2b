#include "fuzz/campaign/Schedule.h"
#include "fuzz/Harness.h"
#include "subject/Catalog.h"

using namespace llvm;

namespace ptrfuzz {

/// What a batch of programs costs in a back end.
static constexpr double BackEndRoundCost = 600'000;

/// Of \p Limit, in [0, Limit).
static double drawBelow(double Limit, Random &Rng) {
  constexpr unsigned Grain = 1 << 24;
  return Limit * Rng.below(Grain) / Grain;
}

Schedule::Schedule(ArrayRef<const Shape *> Shapes,
                   ArrayRef<std::unique_ptr<Subject>> Subjects, bool All) {
  const double Total =
      sum_of(map_range(knownSubjects(), std::mem_fn(&KnownSubject::Weight)));
  for (const std::unique_ptr<Subject> &S : Subjects) {
    for (const KnownBackEnd &Row : BackEndsOfAll)
      if (All && S->name() == "llc-" + Row.Target.str())
        BackEnds.emplace_back(S.get(), Row.Weight / Total);
    const std::vector<const Shape *> Own = shapesFor(S->name());
    for (const Shape *Each : Own)
      if (All && !isBackEnd(*S) && is_contained(Shapes, Each))
        Arms.push_back({Each, S.get(),
                        findKnownSubject(S->name())->Weight *
                            ((2.0 / Own.size()) + (Each == Own.front()))});
  }
  if (Arms.empty())
    for (const Shape &Each : allShapes())
      if (const auto Times = static_cast<double>(count(Shapes, &Each)))
        Arms.push_back({&Each, nullptr, Times});
}

double Schedule::paceOf(const Shape *Form) const {
  double Fastest = 0;
  for (const Arm &A : Arms)
    if (A.Form == Form)
      Fastest = std::max(Fastest, A.pace());
  return Fastest;
}

const Shape &Schedule::nextShape(Random &Rng) const {
  SmallVector<double, 32> Sums;
  double Total = 0;
  for (const Shape &Each : allShapes())
    Sums.push_back(Total += paceOf(&Each));
  return allShapes()[upper_bound(Sums, drawBelow(Total, Rng)) - Sums.begin()];
}

void Schedule::thin(const Shape &Form, std::vector<Subject *> &Subjects,
                    Random &Rng) const {
  const double Needed = drawBelow(paceOf(&Form), Rng);
  for (const Arm &A : Arms)
    if (A.Form == &Form && A.pace() <= Needed)
      llvm::erase(Subjects, A.Under);
}

Subject *Schedule::nextBackEnd(Random &Rng) {
  const double Spent = std::exchange(RecentCost, 0);
  for (const auto &[S, Part] : BackEnds)
    if (drawBelow(BackEndRoundCost, Rng) < Part * Spent)
      return S;
  return nullptr;
}

void Schedule::record(const Shape *Form, const Subject &S, double Cost,
                      bool First) {
  for (Arm &A : Arms)
    if (A.Form == Form && (!A.Under || A.Under == &S)) {
      A.Programs += A.Under || First;
      A.Cost += Cost;
      RecentCost += Cost;
    }
}

} // namespace ptrfuzz
