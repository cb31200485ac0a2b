#include "oracle/search/Search.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::exec {

static constexpr uint64_t FirstStepLimit = 10'000;
/// About the iterations that fit in a brief run.
static constexpr uint64_t BriefIterations = 24;
/// Of this many tries, one may be a long run that does not end.
static constexpr unsigned TriesPerRunaway = 32;
/// The most iterations that a vector loop is taken to make in one step.
static constexpr uint64_t MaxWidth = 256;

Search::Search(const Bytecode &P, const OracleOptions &Options,
               TrialCache *Shared)
    : P(P), Options(Options), Rng(Options.Seed),
      ShortRun(FirstStepLimit + 10 * P.Instructions),
      BriefRun(std::min(ShortRun, BriefIterations * (P.Instructions + 8))),
      Patience(std::min(Options.MaxSteps, BriefRun)),
      WildRuns(P.entry().arg_size()), Trials(Shared ? *Shared : OwnTrials),
      History(mix(mix(Options.Seed, Options.MaxSteps),
                  (4 * Options.ClosedWorld) + (2 * Options.Frugal) +
                      Options.TryPoison)) {
  for (const Constant *C : P.Constants.keys())
    if (const auto *Integer = dyn_cast<ConstantInt>(C))
      Mentioned.push_back(Integer->getValue());
  for (const Function *F : P.functions())
    ComparesPointers |= any_of(instructions(F), [](const Instruction &I) {
      const auto *Test = dyn_cast<ICmpInst>(&I);
      return Test && Test->isEquality() &&
             Test->getOperand(0)->getType()->isPointerTy();
    });
}

void Search::aimAt(const Bytecode &Output) {
  Versioned = true;
  History = mix(History, Versioned);
  for (const Constant *C : Output.Constants.keys())
    if (const auto *Integer = dyn_cast<ConstantInt>(C))
      if (uint64_t N = Integer->getLimitedValue();
          N > 1 && N <= 16 * MaxWidth) {
        Gaps.push_back(N);
        History = mix(History, N);
        if (N <= MaxWidth)
          Widths.push_back(N);
      }
  BriefRun =
      std::min(ShortRun, BriefRun + 3 * *max_element(Widths) * P.Instructions);
  Patience = std::min(Options.MaxSteps, BriefRun);
}

void Search::aimAtAlignments() {
  Misaligns = true;
  History = mix(~History, Misaligns);
}

/// One or two vector iterations, and a remainder that is empty, full or
/// neither.
APInt Search::pickTripCount(unsigned Width) {
  uint64_t Step = Rng.pick(Widths);
  uint64_t Count = Step * Rng.between(1, 2);
  Count += Rng.pick<uint64_t>({0, 1, Step - 1, Rng.below(Step)});
  return APInt(64, Count).zextOrTrunc(Width);
}

APInt Search::pickInteger(unsigned Width) {
  auto Small = [&](int64_t Low, int64_t High) {
    return APInt(64, Rng.between(Low, High), true).sextOrTrunc(Width);
  };
  if (Width == 1)
    return Small(0, 1);
  // Until some input has worked, keep to those that usually do.
  if (Kept.empty() && Tries % 4 != 3)
    return Small(Tries < 2 ? 1 : 0, Tries % 2 ? 8 : 4);
  if (Versioned && Rng.oneIn(2))
    return pickTripCount(Width);
  switch (Rng.below(16)) {
  case 0:
    return Small(-4, -1);
  case 1:
  case 2:
  case 3:
    // Long enough for a vector body and a remainder.
    return Small(9, 70);
  case 4:
    return Rng.oneIn(2) ? Small(0, 300)
                        : APInt(64, Rng.next()).zextOrTrunc(Width);
  case 5: {
    APInt Power =
        APInt::getOneBitSet(Width, Rng.oneIn(2) ? Width - 1 : Rng.below(Width));
    return Power + Small(-2, 1);
  }
  case 6:
  case 7:
    if (!Mentioned.empty()) {
      APInt Near = Rng.pick(Mentioned).sextOrTrunc(Width);
      return Near + Small(-1, 1);
    }
    [[fallthrough]];
  default:
    return Small(0, 8);
  }
}

Witness::Datum Search::pickValue(Type *T) {
  unsigned Width = widthOf(T, P.layout());
  Witness::Datum D{T->isIntegerTy() ? pickInteger(Width) : APInt(Width, 0)};
  if (T->isFloatingPointTy()) {
    APFloat F(T->getFltSemantics());
    F.convertFromAPInt(pickInteger(8), /*IsSigned=*/true,
                       RoundingMode::NearestTiesToEven);
    if (const fltSemantics &Format = F.getSemantics(); Rng.oneIn(4))
      F = Rng.oneIn(4)   ? APFloat::getQNaN(Format)
          : Rng.oneIn(3) ? APFloat::getInf(Format, Rng.oneIn(2))
                         : APFloat::getZero(Format, Rng.oneIn(2));
    D.Bits = F.bitcastToAPInt();
  }
  D.Poison = Options.TryPoison && !Kept.empty() && Rng.oneIn(8);
  return D;
}

bool Search::isWild(const APInt &Value) const {
  return Value.getBitWidth() > 1 &&
         (Value.isZero() || Value.ugt(BriefRun / P.Instructions));
}

/// A run that does not end costs the most and tells nothing. So an argument
/// that seems to be a trip count is mostly kept small.
Witness::Datum Search::pickArgument(const Argument &A, Type *Leaf) {
  Witness::Datum D = pickValue(Leaf);
  const auto [Ended, Endless] = WildRuns[A.getArgNo()];
  if (Endless && Leaf->isIntegerTy() && isWild(D.Bits) &&
      Rng.below(1 + Ended + (3 * Endless)) > Ended)
    D.Bits = APInt(64, Rng.between(1, 6)).zextOrTrunc(D.Bits.getBitWidth());
  return D;
}

void Search::noteWildArguments() {
  for (auto [A, Data, Runs] :
       zip(P.entry().args(), Last->Draft.Draft.Arguments, WildRuns))
    if (A.getType()->isIntegerTy() && isWild(Data[0].Bits)) {
      Runs.first += Last->Seen.Input.has_value();
      Runs.second += Last->Seen.OutOfSteps;
    }
}

Plan Search::fresh() {
  using Fill = Witness::Fill;
  Plan Draft;
  Draft.Draft.Arguments.reserve(P.entry().arg_size());
  for (const Argument &A : P.entry().args()) {
    Witness::Data &Data = Draft.Draft.Arguments.emplace_back();
    std::optional<ConstantRange> Range = A.getRange();
    for (Type *Leaf : leafTypes(A.getType())) {
      Data.push_back(pickArgument(A, Leaf));
      if (Range && !Range->contains(Data.back().Bits))
        Data.back().Bits = Range->getLower();
    }
  }
  Draft.Draft.Seed = Rng.next() >> 48;
  Draft.Draft.Background =
      Rng.pick({Fill::Zeros, Fill::Ones, Fill::SmallWords, Fill::SmallWords,
                Fill::Noise, Fill::Noise});
  Draft.Draft.Pristine =
      !P.Globals.empty() && (Tries == 0 || Options.ClosedWorld || Rng.oneIn(3));
  Draft.High = !Kept.empty() && Rng.oneIn(8);
  return Draft;
}

// One collision often fails a run-time check, and then hides all later ones. So
// inputs with few are preferred, and then those that ran long enough for two
// iterations to meet.
const Trial &Search::pickParent() {
  auto Worth = [](const Trial &E) {
    return std::pair(-int64_t(E.Collisions),
                     std::min<size_t>(E.Seen.Accesses.size(), 32));
  };
  const std::vector<size_t> *Peers =
      Versioned ? &Rng.pick(Paths).second : nullptr;
  auto Pick = [&]() -> const Trial & {
    return *(Peers ? Kept[Rng.pick(*Peers)] : Rng.pick(Kept));
  };
  const Trial *Best = &Pick();
  for (uint64_t Rivals = Rng.below(6); Rivals; --Rivals)
    if (const Trial &Rival = Pick(); Worth(Rival) > Worth(*Best))
      Best = &Rival;
  return *Best;
}

/// Of a few pairs of accesses, the kind that has been tried least.
std::optional<Search::Meeting> Search::pickMeeting(const DryRun &Seen) {
  // The ends of a run are the edges of its run-time checks.
  auto Pick = [&]() -> const DryRun::Step & {
    ArrayRef Steps = Seen.Accesses;
    return Rng.pick(Rng.oneIn(2)   ? Steps
                    : Rng.oneIn(2) ? Steps.take_front(6)
                                   : Steps.take_back(6));
  };
  // Only accesses of nearby iterations change places in a vector loop.
  auto PickNear = [&](const DryRun::Step &Step) -> const DryRun::Step & {
    int64_t Reach = Rng.pick({4, 12, 48});
    int64_t Index = &Step - Seen.Accesses.data() + Rng.between(-Reach, Reach);
    return Seen
        .Accesses[std::clamp<int64_t>(Index, 0, std::ssize(Seen.Accesses) - 1)];
  };
  auto Count = [&](const Meeting &M) -> unsigned & {
    return Met[{*M.Mover->Pointer,
                M.Target->Pointer.value_or(*M.Mover->Pointer),
                M.Mover->What.Inst, M.Target->What.Inst}];
  };
  std::optional<Meeting> Best;
  unsigned Fewest = UINT_MAX;
  for (unsigned Try = 0; Try < 24 && Fewest && !Seen.Accesses.empty(); ++Try) {
    const DryRun::Step &Target = Pick();
    const DryRun::Step &Mover =
        Versioned && Rng.oneIn(2) ? PickNear(Target) : Pick();
    bool Writes = Mover.What.Write || Target.What.Write;
    if (!Mover.Pointer || Mover.Pointer == Target.Pointer ||
        !Target.Reachable || Mover.AddressSpace != Target.AddressSpace ||
        (!Writes && (Best || Try < 20)))
      continue;
    Meeting Next{&Mover, &Target};
    if (const unsigned Tried = Count(Next); Tried < Fewest) {
      Best = Next;
      Fewest = Tried;
    }
  }
  if (Best)
    ++Count(*Best);
  return Best;
}

bool Search::collide(Trial &Child, const DryRun &Seen) {
  std::optional<Meeting> Chosen = pickMeeting(Seen);
  if (!Chosen)
    return false;
  const Access &Mover = Chosen->Mover->What;
  const Access &Target = Chosen->Target->What;
  auto Before = static_cast<int64_t>(Mover.Size);
  auto After = static_cast<int64_t>(Target.Size);
  int64_t Inside = Rng.between(1 - Before, After - 1);
  uint64_t Shift = Target.Address - Mover.Address +
                   Rng.pick<int64_t>({0, 0, 0, Inside, Inside, 1 - Before,
                                      After - 1, -Before, After});
  Align Alignment = isa<LoadInst, StoreInst>(Mover.Inst)
                        ? getLoadStoreAlignment(Mover.Inst)
                        : Align(1);
  Shift = Rng.oneIn(2)
              ? alignDown(Shift, Alignment.value())
              : alignDown(Shift + Alignment.value() - 1, Alignment.value());
  Child.Draft.shift(*Chosen->Mover->Pointer, Shift);
  ++Child.Collisions;
  return true;
}

/// Puts the starts of two streams of accesses as far apart as a check may
/// demand, give or take one element.
bool Search::straddle(Trial &Child, const DryRun &Seen) {
  std::optional<Meeting> Chosen = pickMeeting(Seen);
  if (!Chosen)
    return false;
  auto Start = [&](const DryRun::Step &Step) {
    return find_if(Seen.Accesses,
                   [&](const DryRun::Step &Other) {
                     return Other.What.Inst == Step.What.Inst &&
                            Other.Pointer == Step.Pointer;
                   })
        ->What.Address;
  };
  uint64_t Size = PowerOf2Ceil(Chosen->Mover->What.Size);
  uint64_t Gap = alignTo(Rng.pick(Gaps), Size);
  Gap += Size * Rng.pick<int64_t>({-1, 0, 0, 1});
  // Mostly, it is a write ahead of a read that a check must catch.
  bool Ahead = Chosen->Mover->What.Write != Rng.oneIn(4);
  Child.Draft.shift(*Chosen->Mover->Pointer, Start(*Chosen->Target) -
                                                 Start(*Chosen->Mover) +
                                                 (Ahead ? Gap : -Gap));
  ++Child.Collisions;
  return true;
}

bool Search::disturbCall(Plan &Draft, const DryRun &Seen) {
  if (Seen.Calls.empty())
    return false;
  const DryRun::Call &Chosen = Rng.pick(Seen.Calls);
  Witness::Call Effect = Chosen.Identity;
  Effect.Returns = !CallRights(*Chosen.Inst).mayHalt() || !Rng.oneIn(5);
  if (Type *T = Chosen.Inst->getType(); T->isIntegerTy())
    Effect.Result.push_back(pickValue(T));
  bool Writes = !Chosen.Inst->onlyReadsMemory() && !Seen.Accesses.empty();
  for (unsigned I = 0; I < 3 && Writes; ++I) {
    const Access &A = Rng.pick(Seen.Accesses).What;
    bool IsPointer = isa<LoadInst, StoreInst>(A.Inst) &&
                     getLoadStoreType(A.Inst)->isPtrOrPtrVectorTy();
    if (A.Size <= 64 && (!IsPointer || Rng.oneIn(4)))
      Effect.Writes.push_back(
          {A.Address,
           {IsPointer ? APInt(A.Size * 8, 0) : pickInteger(A.Size * 8)}});
  }
  erase_if(Draft.Draft.Calls,
           [&](const Witness::Call &C) { return isSameCall(C, Effect); });
  Draft.Draft.Calls.push_back(std::move(Effect));
  return true;
}

/// Ends the run in the first call of an instruction that has not had its turn.
bool Search::haltEarly(Plan &Draft, const DryRun &Seen) {
  const auto Chosen = find_if(Seen.Calls, [&](const DryRun::Call &C) {
    return CallRights(*C.Inst).mayHalt() && Halted.insert(C.Inst).second;
  });
  if (Chosen == Seen.Calls.end())
    return false;
  Witness::Call Effect = Chosen->Identity;
  Effect.Returns = false;
  Draft.Draft.Calls.insert(Draft.Draft.Calls.begin(), std::move(Effect));
  // What a pass has moved ahead of the call then has no memory to reach.
  Draft.Roomy = false;
  return true;
}

bool Search::changeMemory(Plan &Draft, const DryRun &Seen) {
  if (Seen.Accesses.empty())
    return false;
  const DryRun::Step &Step = Rng.pick(Seen.Accesses);
  Type *T = Step.What.Inst->getType();
  if (!isa<LoadInst>(Step.What.Inst) ||
      !(T->isIntegerTy() || T->isFloatingPointTy()))
    return false;
  Witness::Datum D = pickValue(T);
  D.Bits = D.Bits.zext(Step.What.Size * 8);
  Draft.Draft.Memory.push_back({Step.What.Address, D});
  return true;
}

bool Search::changeArgument(Plan &Draft) {
  if (P.entry().arg_empty())
    return false;
  unsigned Index = Rng.below(P.entry().arg_size());
  Type *T = P.entry().getArg(Index)->getType();
  if (T->isPointerTy() && Rng.oneIn(4)) {
    // Null, or the same as another pointer, for the sake of comparisons.
    uint64_t Address = Rng.oneIn(2) ? 0 : Rng.pick(Draft.Pointers);
    Rng.pick(Draft.Pointers) = Address;
    return true;
  }
  for (auto [Leaf, D] : zip(leafTypes(T), Draft.Draft.Arguments[Index]))
    D = pickArgument(*P.entry().getArg(Index), Leaf);
  return !T->isPointerTy();
}

/// Gives an integer a value at which arithmetic on it wraps.
bool Search::stretchArgument(Plan &Draft) {
  SmallVector<APInt *> Integers;
  for (auto [A, Data] : zip(P.entry().args(), Draft.Draft.Arguments))
    if (A.getType()->isIntegerTy() && Data[0].Bits.getBitWidth() >= 8)
      Integers.push_back(&Data[0].Bits);
  if (Integers.empty())
    return false;
  APInt &Value = *Rng.pick(Integers);
  unsigned Width = Value.getBitWidth();
  // Scaling by an element's size shifts the top bits out.
  uint64_t Bit = Rng.pick<uint64_t>(
      {Width, Width - 1, Width - 1 - Rng.below(4), Rng.below(Width)});
  Value = APInt(Width, 1).shl(Bit) + APInt(Width, Rng.between(-2, 1), true);
  return true;
}

/// Makes a pointer equal to another, to null or to an end of a global, or an
/// integer the distance from one pointer to another or to null.
bool Search::equate(Plan &Draft) {
  if (Draft.Pointers.empty() || P.entry().arg_empty())
    return false;
  uint64_t &One = Rng.pick(Draft.Pointers);
  if (!P.Globals.empty() && Rng.oneIn(2)) {
    Witness Placed;
    placeGlobals(P, Placed);
    const Witness::Object &Global = Rng.pick(Placed.Objects);
    One = Global.Base + (Rng.oneIn(2) ? Global.Size : 0);
    return true;
  }
  const uint64_t Other = Rng.pick(Draft.Pointers);
  const unsigned Index = Rng.below(P.entry().arg_size());
  const Type *T = P.entry().getArg(Index)->getType();
  if (!T->isIntegerTy() || T->getIntegerBitWidth() < 32)
    return std::exchange(One, One == Other ? 0 : Other) != 0 || Other != 0;
  const uint64_t Distance = One == Other ? One : One - Other;
  Draft.Draft.Arguments[Index][0].Bits =
      APInt(64, Rng.oneIn(4) ? -Distance : Distance)
          .sextOrTrunc(T->getIntegerBitWidth());
  return true;
}

/// Gives a container another length.
bool Search::stretchTie(Plan &Draft) {
  const Plan::Tie &Ends = Rng.pick(Draft.Ties);
  const uint64_t Length =
      Versioned ? pickTripCount(64).getZExtValue() : Rng.below(12);
  Draft.Pointers[Ends.Mover] =
      Draft.Pointers[Ends.Anchor] + (Ends.Stride * Length);
  return Ends.Stride;
}

void Search::vary(Trial &Child) {
  const Trial &Parent = pickParent();
  Child.Draft = Parent.Draft;
  Child.Collisions = Parent.Collisions;
  Child.Draft.Roomy = Rng.oneIn(2);
  unsigned Wanted = 1 + Rng.oneIn(3);
  // A run that halts never gets to the end of a loop, however far that is.
  const bool Halts = any_of(Parent.Draft.Draft.Calls,
                            [](const auto &C) { return !C.Returns; });
  if (!Child.Draft.Ties.empty() && Rng.oneIn(2))
    Wanted -= stretchTie(Child.Draft);
  else if (!Halts && haltEarly(Child.Draft, Parent.Seen))
    Wanted = 0;
  else if ((Halts || (Versioned && Parent.Collisions)) && Rng.oneIn(2))
    Wanted -= stretchArgument(Child.Draft);
  else if (Versioned && !Parent.Collisions && Rng.oneIn(2))
    Wanted -= straddle(Child, Parent.Seen);
  else if (ComparesPointers && Rng.oneIn(2))
    Wanted -= equate(Child.Draft);
  if (Misaligns && !Child.Draft.Pointers.empty() && Rng.oneIn(3)) {
    uint64_t &Pointer = Rng.pick(Child.Draft.Pointers);
    Pointer += Pointer ? uint64_t{1} << Rng.below(5) : 0;
    return;
  }
  for (unsigned Try = 0; Try < 12 && Wanted; ++Try) {
    uint64_t Kind = Rng.below(10);
    Wanted -= Kind < 5   ? collide(Child, Parent.Seen)
              : Kind < 7 ? disturbCall(Child.Draft, Parent.Seen)
              : Kind < 8 ? changeMemory(Child.Draft, Parent.Seen)
                         : changeArgument(Child.Draft);
  }
}

const Witness *Search::next() {
  auto Next = std::make_unique<Trial>();
  if (Kept.empty() || Options.ClosedWorld || Rng.oneIn(4))
    Next->Draft = fresh();
  else
    vary(*Next);
  ++Tries;
  Next->Draft.Tight = Tight;
  // Most runs that get long never end, and each costs as much as dozens that
  // do. A frugal search risks one on only a quarter of the programs.
  const unsigned Period =
      TriesPerRunaway *
      (Options.Frugal && !Versioned && P.Instructions % 4 ? 4 : 1);
  const bool Long = (Runaways + 1) * Period <= Tries + (Period / 2);
  StepLimit = Long ? std::max(Patience, std::min(Options.MaxSteps, ShortRun))
                   : Patience;
  History = mix(History, Tight);
  // The top keys are the map's own.
  std::unique_ptr<Trial> &Known = Trials[History >> 1];
  if (!Known) {
    Next->Seen = dryRun(P, Next->Draft, StepLimit);
    Known = std::move(Next);
  }
  Last = Known.get();
  noteWildArguments();
  Runaways += Long && Last->Seen.OutOfSteps;
  LongSteps += Last->Seen.Steps - std::min(Last->Seen.Steps, ShortRun);
  // Another input may end sooner, but a long run is too dear to repeat.
  if (Last->Seen.OutOfSteps && Kept.empty() &&
      (Tries % 2 == 0 || StepLimit > 100 * ShortRun))
    Patience =
        std::min(Options.MaxSteps, SaturatingMultiply<uint64_t>(StepLimit, 12));
  return Last->Seen.Input ? &*Last->Seen.Input : nullptr;
}

void Search::adopt(Trial &Found) {
  Last = &Found;
  // What follows from it is this search's alone.
  History = mix(History, Rng.next());
  StepLimit = Patience = std::max(
      Patience, std::min(Options.MaxSteps, 2 * (Found.Seen.Steps + BriefRun)));
}

void Search::keepLast(uint64_t Path) {
  Paths[{Path, Last->Collisions > 0}].push_back(Kept.size());
  Kept.push_back(Last);
  History = mix(~History, Versioned ? Path : 0);
}

} // namespace ptrfuzz::exec
