#include "triage/confirm/Relatives.h"
#include "oracle/search/Plan.h"
#include "replay/Recording.h"
#include "support/Random.h"

using namespace llvm;

namespace ptrfuzz {

using namespace exec;

static constexpr unsigned Tries = 400;
static constexpr size_t MaxKept = 96;
/// For a relative, unless the first witness takes more.
static constexpr uint64_t ShortRun = 10'000;

/// \p W with the globals of \p P first, where a dry run puts them.
static Witness withGlobalsOf(const Bytecode &P, Witness W) {
  Witness Usual;
  placeGlobals(P, Usual);
  for (const Witness::Object &G : Usual.Objects) {
    auto Known = find_if(W.Objects, [&](const Witness::Object &O) {
      return O.Global == G.Global;
    });
    if (Known == W.Objects.end())
      W.Objects.push_back(G);
    else
      replay::moveObject(W, Known - W.Objects.begin() + 1, G.Base);
  }
  return W;
}

/// \p W with its other objects at low addresses.
static Witness lowered(Witness W) {
  uint64_t Next = 1 << 24;
  for (auto [Index, O] : enumerate(W.Objects)) {
    if (!O.Global.empty() || O.Size >= 1 << 23)
      continue;
    replay::moveObject(W, Index + 1, Next + O.Base % 64);
    Next += 1 << 24;
  }
  return W;
}

static Plan planOf(const Witness &W, const Function &F) {
  Plan Result{.Draft = W};
  Result.Draft.Objects.clear();
  for (auto [A, Data] : zip(F.args(), W.Arguments))
    for (auto [Leaf, D] : zip(leafTypes(A.getType()), Data))
      if (Leaf->isPointerTy())
        Result.Pointers.push_back(D.Bits.getZExtValue());
  auto IsPointer = [](const Witness::Cell &C) { return C.Content.Object; };
  for (const Witness::Cell &C : make_filter_range(W.Memory, IsPointer))
    Result.Pointers.push_back(C.Content.Bits.getLimitedValue());
  erase_if(Result.Draft.Memory, IsPointer);
  erase_if(Result.Draft.Calls, [&](const Witness::Call &C) {
    return any_of(C.Writes, IsPointer) ||
           any_of(C.Result, std::mem_fn(&Witness::Datum::Object));
  });
  return Result;
}

static void vary(Plan &Next, const Function &F, Random &Rng) {
  Witness &W = Next.Draft;
  SmallVector<APInt *> Integers;
  for (auto [A, Data] : zip(F.args(), W.Arguments))
    if (A.getType()->isIntegerTy())
      Integers.push_back(&Data[0].Bits);
  int64_t Step = Rng.pick({1, 2, 3, 4, 7, 8, 16, 32, 64});
  if (Rng.oneIn(4))
    Step = -Step;

  uint64_t Choice = Rng.below(8);
  if (Choice < 2 && !Integers.empty()) {
    *Rng.pick(Integers) += Step;
  } else if (Choice == 2 && !Integers.empty()) {
    APInt &N = *Rng.pick(Integers);
    N = APInt(64, Rng.pick({0, 1, 2, 8, 17, 40, 70, 1000}))
            .zextOrTrunc(N.getBitWidth());
  } else if (Choice == 3 && !Integers.empty()) {
    // A guard often has to move with the trip count.
    for (APInt *N : Integers)
      if (Rng.percent(60))
        *N += Step;
  } else if (Choice == 4 && !Next.Pointers.empty()) {
    Rng.pick(Next.Pointers) += Step;
  } else if (Choice == 5 && !Next.Pointers.empty()) {
    uint64_t Target = Rng.pick(Next.Pointers);
    Target += Rng.oneIn(3) ? 4096 * Step : Rng.oneIn(3) ? 0 : Step;
    Rng.pick(Next.Pointers) = Target;
  } else {
    W.Seed = Rng.next();
    W.Background = Rng.pick({Witness::Fill::Noise, Witness::Fill::Noise,
                             Witness::Fill::SmallWords, Witness::Fill::Ones,
                             Witness::Fill::Zeros});
    erase_if(W.Memory, [&](const Witness::Cell &) { return Rng.oneIn(3); });
  }
}

std::vector<Witness> relativesOf(const Witness &Start, const Bytecode &P,
                                 Experiment &Claim, uint64_t MaxSteps) {
  std::vector<Witness> Found;
  auto Keep = [&](const Witness &W, uint64_t Steps) {
    bool Broken = Claim.run(W, Steps).Broken;
    if (Broken)
      Found.push_back(W);
    return Broken;
  };
  Witness Fitted = withGlobalsOf(P, Start);
  Witness Low = lowered(Fitted);
  std::vector<Plan> Parents = {planOf(Low, P.entry())};
  if (!Keep(Low, MaxSteps)) {
    Keep(Fitted, MaxSteps);
    Parents.push_back(planOf(Fitted, P.entry()));
  }

  Random Rng(0);
  for (unsigned Try = 0; Try < Tries && Found.size() < MaxKept; ++Try) {
    Plan Next = Rng.pick(Parents);
    // The first tries only fit the objects to what a variant has added.
    for (uint64_t Changes = Try < 4 ? 0 : 1 + Rng.below(3); Changes; --Changes)
      vary(Next, P.entry(), Rng);
    DryRun Seen = dryRun(P, Next, ShortRun);
    if (Seen.Input && Keep(*Seen.Input, 4 * ShortRun))
      Parents.push_back(std::move(Next));
  }
  // The top of the address space is the stack's, or the emulator's.
  uint64_t Limit = addressRange(AddressModel::Mappable, P.layout(), 0).High / 4;
  auto IsLow = [&](const Witness &W) {
    return all_of(W.Objects, [&](const Witness::Object &O) {
      return !O.Global.empty() || O.Base + O.Size < Limit;
    });
  };
  std::vector<Witness> Sorted;
  copy_if(Found, std::back_inserter(Sorted), IsLow);
  copy_if(Found, std::back_inserter(Sorted), std::not_fn(IsLow));
  return Sorted;
}

} // namespace ptrfuzz
