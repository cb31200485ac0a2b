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

/// What makes a trip count, a stride or a dependence unknown.
constexpr Ingredient Irregular[] = {
    Ingredient::CountDown,      Ingredient::WideStep,
    Ingredient::SymbolicStep,   Ingredient::NarrowCounter,
    Ingredient::HugeTripCount,  Ingredient::TopTest,
    Ingredient::DataExit,       Ingredient::Guard,
    Ingredient::SymbolicStride, Ingredient::HugeStride,
    Ingredient::NonAffine,      Ingredient::Gather,
    Ingredient::NarrowIndex,    Ingredient::NoFlags,
    Ingredient::MixedFlags,     Ingredient::ByteOffset,
    Ingredient::AggregateIndex, Ingredient::MixedWidths,
    Ingredient::PaddedType,     Ingredient::VectorType,
    Ingredient::SharedBase,     Ingredient::Twin,
    Ingredient::IdleAccess,     Ingredient::SiblingLoads};

} // namespace

Policy::Policy(Focus Aim, Random &Rng, llvm::ArrayRef<Bias> Biases) {
  // Some programs are plain and some are rich, but staples stay staples.
  const unsigned Richness = Rng.pick({60, 100, 130});
  for (size_t I = 0; I < Rates.size(); ++I) {
    const Weights &W = Table[I];
    unsigned Chance = Aim == Focus::Redundancy ? W.Redundancy : W.Loops;
    const auto What = static_cast<Ingredient>(I);
    if (Aim == Focus::AffineLoops && llvm::is_contained(Irregular, What))
      Chance = (Chance + 2) / 3;
    for (const Bias &Own : Biases)
      if (Own.What == What)
        Chance = Own.Chance;
    if (Chance < 50)
      Chance = (Chance * Richness + 50) / 100;
    if (!Rng.percent(Chance))
      continue;
    const int64_t Spread = std::min(W.Rate, 100 - W.Rate) / 2;
    Rates[I] = W.Rate + Rng.between(-Spread, Spread);
  }
}

} // namespace ptrfuzz::gen
