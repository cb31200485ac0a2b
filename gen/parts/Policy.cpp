#include "gen/parts/Policy.h"

#include <algorithm>

namespace ptrfuzz::gen {
namespace {

struct Weights {
  unsigned Loops, Redundancy, Rate;
};

constexpr Weights Table[] = {
#define INGREDIENT(Name, Loops, Redundancy, Rate) {Loops, Redundancy, Rate},
#include "gen/parts/Ingredients.def"
};

} // namespace

Policy::Policy(Focus Aim, Random &Rng) {
  // Some programs are plain and some are rich, but staples stay staples.
  const unsigned Richness = Rng.pick({60, 100, 130});
  for (size_t I = 0; I < Rates.size(); ++I) {
    const Weights &W = Table[I];
    unsigned Chance = Aim == Focus::Loops ? W.Loops : W.Redundancy;
    if (Chance < 50)
      Chance = (Chance * Richness + 50) / 100;
    if (!Rng.percent(Chance))
      continue;
    const int64_t Spread = std::min(W.Rate, 100 - W.Rate) / 2;
    Rates[I] = W.Rate + Rng.between(-Spread, Spread);
  }
}

} // namespace ptrfuzz::gen
