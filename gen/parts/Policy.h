// The weights of the generator, drawn anew for each program. A program has only
// a few ingredients on, but uses those often (swarm testing): bugs that need
// one thing twice become likely, and the analysis seldom gives up.

#ifndef PTRFUZZ_GEN_PARTS_POLICY_H
#define PTRFUZZ_GEN_PARTS_POLICY_H

#include "support/Random.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <bitset>

namespace ptrfuzz::gen {

enum class Ingredient : uint8_t {
#define INGREDIENT(Name, Loops, Redundancy, Rate) Name,
#include "gen/parts/Ingredients.def"
  Count
};

/// What a program is aimed at: a column of Ingredients.def.
enum class Focus : uint8_t {
  /// Analyses of the accesses in a loop.
  Loops,
  /// Passes that remove and move accesses.
  Redundancy,
  /// Passes that transform loops: as Loops, with less of what stops them.
  AffineLoops,
};

/// A shape's own percentage of programs in which an ingredient is on.
struct Bias {
  Ingredient What;
  unsigned Chance;
};

/// Ingredients that are to be on more often than usual: a bit for each that
/// a bug may need.
using Favourites = std::bitset<64>;

/// Those that bring about \p Need, a word of a bug's signature.
Favourites ingredientsFor(llvm::StringRef Need);

class Policy {
public:
  /// With every ingredient off.
  Policy() = default;
  Policy(Focus Aim, Random &Rng, llvm::ArrayRef<Bias> Biases = {},
         const Favourites &Liked = {});

  /// The percentage of its chances that \p I takes: 0 if it is off.
  unsigned rate(Ingredient I) const { return Rates[static_cast<size_t>(I)]; }
  void setRate(Ingredient I, uint8_t Percent) {
    Rates[static_cast<size_t>(I)] = Percent;
  }

private:
  std::array<uint8_t, static_cast<size_t>(Ingredient::Count)> Rates{};
};

} // namespace ptrfuzz::gen

#endif
