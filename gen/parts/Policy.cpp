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
    Ingredient::IdleAccess,     Ingredient::SiblingLoads,
    Ingredient::Clamp,          Ingredient::Truncation,
    Ingredient::RangeTest};

/// Some ingredients seldom matter alone. Where the first of a row is on, each
/// of the others is likely to be.
constexpr std::pair<Ingredient, std::array<Ingredient, 3>> Companions[] = {
    // Which arm is taken matters if the arms are told apart, and it changes.
    {Ingredient::MirroredFork,
     {Ingredient::NoAlias, Ingredient::FlippingCondition, Ingredient::PhiArms}},
    {Ingredient::HeaderPhi,
     {Ingredient::NoAlias, Ingredient::FlippingCondition,
      Ingredient::ConstantOffset}},
    // Equal pointers differ only in what they may reach.
    {Ingredient::PointerCompare,
     {Ingredient::NoAlias, Ingredient::BareBase, Ingredient::Guard}},
    {Ingredient::ComparedArms,
     {Ingredient::NoAlias, Ingredient::BareBase, Ingredient::SamePointer}},
    // An index that wraps has a run without UB if it promises nothing, and if
    // the iterations that leave the object are skipped.
    {Ingredient::HugeStride,
     {Ingredient::NoFlags, Ingredient::Guard, Ingredient::FlippingCondition}},
    {Ingredient::RangeTest,
     {Ingredient::SymbolicOffset, Ingredient::NoFork,
      Ingredient::NegativeStride}},
    // These can break reasoning from an object's size or alignment, if known.
    {Ingredient::IdleAccess,
     {Ingredient::Alloca, Ingredient::SymbolicOffset, Ingredient::Guard}},
    // Flags matter where a narrow sum can wrap, and its twin is looked at.
    {Ingredient::Twin,
     {Ingredient::NarrowIndex, Ingredient::BareSums,
      Ingredient::ExtremeConstant}},
    {Ingredient::PtrMask,
     {Ingredient::Alloca, Ingredient::Align, Ingredient::ByteOffset}},
    {Ingredient::NarrowAddressSpace,
     {Ingredient::ExtremeConstant, Ingredient::NoFlags, Ingredient::Detour}},
};
constexpr unsigned CompanionChance = 60;

/// The needs that take an uncommon ingredient. docs/triage.md lists all needs.
constexpr std::pair<llvm::StringLiteral, Ingredient> Sources[] = {
    {"address-space", Ingredient::NarrowAddressSpace},
    {"assume", Ingredient::Assume},
    {"atomic", Ingredient::Atomic},
    {"atomicrmw", Ingredient::Atomic},
    {"bulk-access", Ingredient::MemIntrinsic},
    {"call", Ingredient::PureCall},
    {"dereferenceable", Ingredient::Dereferenceable},
    {"extension", Ingredient::NarrowIndex},
    {"fork", Ingredient::HeaderPhi},
    {"fork", Ingredient::IdleArm},
    {"fork", Ingredient::MirroredFork},
    {"fork", Ingredient::ParallelForks},
    {"guard", Ingredient::Guard},
    {"guard", Ingredient::RangeTest},
    {"huge-constant", Ingredient::ExtremeConstant},
    {"invariant.load", Ingredient::InvariantLoads},
    {"masked", Ingredient::Masked},
    {"mixed-widths", Ingredient::MixedWidths},
    {"nested-loops", Ingredient::OuterLoop},
    {"no-wrap", Ingredient::Twin},
    {"nonnull", Ingredient::LoadFacts},
    {"null-compare", Ingredient::Equality},
    {"padded-type", Ingredient::PaddedType},
    {"periodic-index", Ingredient::NonAffine},
    {"pointer-compare", Ingredient::Equality},
    {"ptrmask", Ingredient::PtrMask},
    {"range", Ingredient::LoadFacts},
    {"scopes", Ingredient::Scopes},
    {"spread-poison", Ingredient::VectorType},
    {"tbaa", Ingredient::TypeTags},
    {"top-test", Ingredient::TopTest},
    {"uncounted-loop", Ingredient::DataExit},
    {"uncounted-loop", Ingredient::HugeTripCount},
    {"vector", Ingredient::VectorType},
    {"volatile", Ingredient::Volatile},
    {"wild-stride", Ingredient::HugeStride},
};

} // namespace

Favourites ingredientsFor(llvm::StringRef Need) {
  Favourites Found;
  static_assert(std::size(Sources) <= Favourites().size());
  for (const auto [Bit, Row] : llvm::enumerate(Sources))
    Found[Bit] = Row.first == Need;
  return Found;
}

Policy::Policy(Focus Aim, Random &Rng, llvm::ArrayRef<Bias> Biases,
               const Favourites &Liked) {
  std::bitset<static_cast<size_t>(Ingredient::Count)> Favoured;
  for (const auto [Bit, Row] : llvm::enumerate(Sources))
    if (Liked[Bit])
      Favoured.set(static_cast<size_t>(Row.second));
  // Some programs are plain and some are rich, but staples stay staples.
  const unsigned Richness = Rng.pick({90, 140, 190});
  auto TurnOn = [&](size_t I) {
    const int64_t Spread = std::min(Table[I].Rate, 100 - Table[I].Rate) / 2;
    Rates[I] = Table[I].Rate + Rng.between(-Spread, Spread);
  };
  for (size_t I = 0; I < Rates.size(); ++I) {
    const Weights &W = Table[I];
    unsigned Chance = Aim == Focus::Redundancy ? W.Redundancy : W.Loops;
    const auto What = static_cast<Ingredient>(I);
    if (Aim == Focus::AffineLoops && llvm::is_contained(Irregular, What))
      Chance = (Chance + 2) / 3;
    for (const Bias &Own : Biases)
      if (Own.What == What)
        Chance = Own.Chance;
    if (Chance < 50 && What < Ingredient::Pointer32)
      Chance = std::min(55U, (Chance * Richness + 50) / 100);
    // With all favourites at once, a subject would mostly give up.
    if (Favoured[I] && Chance < 50 && Rng.oneIn(2))
      Chance = std::min(55U, 4 * Chance);
    if (Rng.percent(Chance))
      TurnOn(I);
  }

  // One row at most, or the program would have too much of everything.
  llvm::SmallVector<llvm::ArrayRef<Ingredient>> Rows;
  for (const auto &[Leader, Others] : Companions)
    if (rate(Leader))
      Rows.push_back(Others);
  if (Rows.empty() || Aim == Focus::AffineLoops)
    return;
  for (const Ingredient I : Rng.pick(Rows))
    if (Rng.percent(CompanionChance) &&
        llvm::none_of(Biases,
                      [&](const Bias &B) { return B.What == I && !B.Chance; }))
      TurnOn(static_cast<size_t>(I));
}

} // namespace ptrfuzz::gen
