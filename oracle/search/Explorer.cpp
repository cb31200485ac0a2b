#include "oracle/search/Explorer.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// For each of --inputs: the tries, and the tries in a row that find nothing.
static constexpr unsigned TriesPerInput = 24;
static constexpr unsigned StalePerInput = 3;
/// Short runs may take this part of --max-steps between them.
static constexpr uint64_t ShareOfSteps = 8;
static constexpr uint64_t SlowFactor = 32;
static constexpr size_t MaxTies = 24;
static constexpr unsigned MaxSlowTries = 2;

Explorer::Explorer(const Bytecode &P, const OracleOptions &Options)
    : P(P), Options(Options), Rng(Options.Seed),
      ShortRun(
          std::min<uint64_t>(Options.MaxSteps, 4000 + (8 * P.Instructions))) {}

static bool isDistance(const Course::Decision &D) {
  return isa<BinaryOperator>(D.Inst);
}

/// For a switch, the case. A comparison also counts by how often it has run.
static uint64_t outcomeOf(const Course::Decision &D, const APInt &Left,
                          const APInt &Right) {
  if (const auto *Switch = dyn_cast<SwitchInst>(D.Inst))
    return Switch->findCaseValue(ConstantInt::get(Switch->getContext(), Left))
        ->getSuccessorIndex();
  if (isDistance(D))
    return std::min<uint64_t>((Left - Right).getActiveBits(), 8);
  const auto *Compare = dyn_cast<ICmpInst>(D.Inst);
  return (2 * std::min(D.Turn, 2U)) +
         (Compare ? ICmpInst::compare(Left, Right, Compare->getPredicate())
                  : Left.isOne());
}

static uint64_t featureOf(const Course::Decision &D) {
  return D.Context + outcomeOf(D, D.Left, D.Right);
}

Plan Explorer::fresh() {
  Plan Draft{.Lazy = true};
  Witness &Input = Draft.Draft;
  Input.Seed = (Rng.next() >> 50 << 2) + (Tries % 4);
  Input.Pristine = Options.ClosedWorld || Rng.oneIn(2);
  Input.Background =
      Rng.pick({Witness::Fill::Zeros, Witness::Fill::SmallWords});
  for (const Argument &A : P.entry().args()) {
    Witness::Data &Data = Input.Arguments.emplace_back();
    for (Type *Leaf : leafTypes(A.getType())) {
      const uint64_t Number = Rng.between(Input.Seed % 4 == 0, 4);
      APInt Bits =
          Leaf->isFloatingPointTy()
              ? APFloat(Leaf->getFltSemantics(), Number).bitcastToAPInt()
              : APInt(64, Number).zextOrTrunc(widthOf(Leaf, P.layout()));
      if (const auto Range = A.getRange(); Range && !Range->contains(Bits))
        Bits = Range->getLower();
      Data.push_back({Bits});
    }
  }
  return Draft;
}

/// The size of the elements that \p Distance is divided into, if it is.
static int64_t elementSize(const Instruction &Distance) {
  for (const User *U : Distance.users())
    if (const auto *Division = dyn_cast<PossiblyExactOperator>(U))
      if (const auto *By = dyn_cast<ConstantInt>(Division->getOperand(1));
          By && By->getValue().ult(4096))
        return is_contained({Instruction::AShr, Instruction::LShr},
                            Division->getOpcode())
                   ? int64_t{1} << (By->getZExtValue() % 16)
                   : By->getSExtValue();
  return 0;
}

/// Where a run goes another way, it meets other pointers.
static void keepPointers(Plan &Draft, size_t Count) {
  Draft.Pointers.resize(Count);
  erase_if(Draft.Ties, [&](const Plan::Tie &Old) {
    return std::max(Old.Mover, Old.Anchor) >= Count;
  });
}

/// Puts two pointers that were subtracted or ordered into one object.
bool Explorer::tie(Plan &Draft, const Decision &D) {
  const auto High = Draft.pointerNear(D.Left.getZExtValue(), D.Pointers);
  const auto Low = Draft.pointerNear(D.Right.getZExtValue(), D.Pointers);
  if (!High || !Low || *High == *Low)
    return false;
  int64_t Stride = isDistance(D) ? elementSize(*D.Inst) : 0;
  Stride = Stride ? Stride : Rng.pick({1, 8, 48});
  if (!isDistance(D) && Rng.oneIn(2))
    Stride = -Stride;
  keepPointers(Draft, D.Pointers);
  const uint64_t By =
      (D.Right - D.Left).getSExtValue() + (Stride * Rng.pick({0, 1, 2, 3, 5}));
  // A pointer that is tied to the other already moves alone.
  if ((D.Left - D.Right).abs().ule(MaxTiedDistance))
    Draft.Pointers[*High] += By;
  else
    Draft.shift(*High, By);
  Draft.Ties.push_back({*High, *Low, Stride});
  return true;
}

bool Explorer::movePointer(Plan &Draft, const Course &Taken, const Decision &D,
                           const APInt &From, const APInt &To) {
  keepPointers(Draft, D.Pointers);
  if (From.isZero()) {
    // It is placed anew, with all that came after it.
    const auto Null = find(reverse(Draft.Pointers), 0);
    if (Null == Draft.Pointers.rend())
      return false;
    keepPointers(Draft, Draft.Pointers.rend() - Null - 1);
    return true;
  }
  const auto Mover = Draft.pointerNear(From.getZExtValue(), D.Pointers);
  if (!Mover)
    return false;
  const auto Anchor = Draft.pointerNear(To.getZExtValue(), D.Pointers);
  if (To.isZero()) {
    Draft.Pointers[*Mover] = 0;
    return true;
  }
  // In a loop, one side walks towards the other.
  SmallVector<APInt, 4> Sums;
  for (const Decision &Each : Taken.Decisions)
    if (Each.Inst == D.Inst && Each.Context == D.Context)
      Sums.push_back(Each.Left + Each.Right);
  const int64_t Stride =
      Sums.size() > 1 ? (Sums[1] - Sums[0]).getSExtValue() : 0;
  Draft.Pointers[*Mover] += (To - From).getSExtValue();
  if (Anchor && *Anchor != *Mover)
    Draft.Ties.push_back({*Mover, *Anchor, Stride});
  return true;
}

/// Among the arguments and the first \p Choices choices.
bool Explorer::changeNumber(Plan &Draft, const Course &Taken, unsigned Choices,
                            const APInt &From, const APInt &To) {
  struct Input {
    APInt Value;
    APInt *Argument;
    uint64_t Key;
  };
  SmallVector<Input> All;
  for (auto [A, Data] : zip(P.entry().args(), Draft.Draft.Arguments))
    for (auto [Leaf, Each] : zip(leafTypes(A.getType()), Data))
      if (Leaf->isIntegerTy() && Each.Bits.getBitWidth() <= 64)
        All.push_back({Each.Bits, &Each.Bits});
  for (const Course::Choice &Each : ArrayRef(Taken.Choices).take_front(Choices))
    All.push_back({APInt(Each.Width, Each.Value), nullptr, Each.Key});
  if (All.empty())
    return false;
  auto Differs = [&](const Input &Each) {
    return Each.Value.sextOrTrunc(From.getBitWidth()) != From &&
           Each.Value.zextOrTrunc(From.getBitWidth()) != From;
  };
  const bool Direct = !all_of(All, Differs) && !Rng.oneIn(4);
  if (Direct)
    erase_if(All, Differs);
  // What was read last is the most likely to be what is tested.
  while (All.size() > 1 && Rng.oneIn(2))
    All.pop_back();
  const Input &Chosen = Rng.oneIn(5) ? Rng.pick(All) : All.back();
  const unsigned Width = Chosen.Value.getBitWidth();
  const APInt Change = (To - From).sextOrTrunc(Width);
  // The input may have been added to, subtracted, scaled or masked on the way.
  const APInt New =
      Direct ? To.sextOrTrunc(Width)
             : Rng.pick({Chosen.Value + Change, Chosen.Value + Change,
                         Chosen.Value - Change, Chosen.Value ^ APInt(Width, 1),
                         APInt::getZero(Width), APInt::getAllOnes(Width),
                         APInt(64, Rng.between(2, 70)).zextOrTrunc(Width),
                         APInt::getOneBitSet(Width, Rng.below(Width))});
  if (Chosen.Argument)
    *Chosen.Argument = New;
  else
    Draft.Numbers[Chosen.Key] = New.getZExtValue();
  return true;
}

/// Changes an input so that \p D may go another way.
bool Explorer::turn(Plan &Draft, const Course &Taken, const Decision &D) {
  if (isDistance(D))
    return tie(Draft, D);
  if (const auto *Switch = dyn_cast<SwitchInst>(D.Inst)) {
    SmallVector<APInt> Cases;
    for (const auto &Case : Switch->cases())
      if (!Covered.contains({Switch, D.Context + Case.getSuccessorIndex()}))
        Cases.push_back(Case.getCaseValue()->getValue());
    return changeNumber(Draft, Taken, D.Choices, D.Left,
                        Cases.empty() ? D.Left + Rng.between(1, 99)
                                      : Rng.pick(Cases));
  }
  const auto *Compare = dyn_cast<ICmpInst>(D.Inst);
  if (!Compare)
    return changeNumber(Draft, Taken, D.Choices, D.Left, ~D.Left);

  const bool MovesLeft =
      isa<Constant>(Compare->getOperand(1)) ||
      (!isa<Constant>(Compare->getOperand(0)) && Rng.oneIn(2));
  const APInt &From = MovesLeft ? D.Left : D.Right;
  const APInt &Other = MovesLeft ? D.Right : D.Left;
  const bool OfPointers = Compare->getOperand(0)->getType()->isPointerTy();
  const int64_t Step = OfPointers ? Rng.pick({1, 8, 48}) : Rng.pick({1, 1, 3});
  for (const APInt &To : {Other, Other + Step, Other - Step})
    if (outcomeOf(D, MovesLeft ? To : D.Left, MovesLeft ? D.Right : To) !=
        outcomeOf(D, D.Left, D.Right))
      return (OfPointers && !Rng.oneIn(8) &&
              movePointer(Draft, Taken, D, From, To)) ||
             changeNumber(Draft, Taken, D.Choices, From, To);
  return false;
}

std::optional<Plan> Explorer::varied() {
  const Trial &Parent =
      Trials[Trials.size() - 1 - Rng.below(1 + Rng.below(Trials.size()))];
  const Course &Taken = *Parent.Seen.Taken;
  Plan Draft = Parent.Draft;
  erase_if(Draft.Draft.Calls,
           [](const Witness::Call &C) { return !C.Returns; });
  // A run that failed may have done so for any of its last inputs.
  if (!Parent.Seen.Input && (Taken.Decisions.empty() || Rng.oneIn(4))) {
    const APInt Likely(64, Rng.between(0, 4));
    if (!changeNumber(Draft, Taken, Taken.Choices.size(), Likely,
                      Likely + Rng.pick({-1, 1, 8})))
      return std::nullopt;
    return Draft;
  }
  // Of a few decisions, one that has gone only one way and was tried least.
  const Decision *Best = nullptr;
  auto Cost = [&](const Decision &D) {
    const bool Open = isa<SwitchInst>(D.Inst) ||
                      !Covered.contains({D.Inst, featureOf(D) ^ 1});
    return (Turned.lookup(D.Inst) + 1) * (Open ? 1 + D.Turn : 32);
  };
  for (unsigned Try = 0; Try < 12 && !Taken.Decisions.empty(); ++Try)
    if (const Decision &D = Rng.pick(Taken.Decisions);
        !Best || Cost(D) < Cost(*Best))
      Best = &D;
  if (!Best)
    return std::nullopt;
  ++Turned[Best->Inst];
  return turn(Draft, Taken, *Best) ? std::optional(std::move(Draft))
                                   : std::nullopt;
}

bool Explorer::isNew(ArrayRef<const BasicBlock *> Blocks) const {
  return any_of(Blocks, [&](const BasicBlock *Block) {
    return !Covered.contains({Block, 0});
  });
}

void Explorer::repair(const Trial &Failed, uint64_t MaxSteps) {
  const Course &Taken = *Failed.Seen.Taken;
  const ArrayRef<const BasicBlock *> Blocks = Taken.Blocks.getArrayRef();
  if (Blocks.size() > Furthest) {
    Furthest = Blocks.size();
    Reason = Failed.Seen.Reason;
  }
  const size_t Saved = Taken.Stops.empty() ? 0 : Taken.Stops.back().Blocks;
  if (Saved && isNew(Blocks.take_front(Saved)) &&
      all_of(Failed.Draft.Draft.Calls, std::mem_fn(&Witness::Call::Returns))) {
    Waiting.push_back({Failed.Draft, MaxSteps});
    Waiting.back()
        .Draft.Draft.Calls.emplace_back(Taken.Stops.back().Identity)
        .Returns = false;
  }
  if (Failed.Seen.OutOfSteps && MaxSteps < Options.MaxSteps)
    Slow.emplace_back(&Failed, MaxSteps);
}

// No program measures the distance between two objects, orders them, or walks
// from one to the other.
std::optional<Plan> Explorer::joined(const Trial &Made) {
  const ArrayRef<Decision> All = Made.Seen.Taken->Decisions;
  auto Earlier = [&](const Decision &D, unsigned Turn) {
    return find_if(All, [&](const Decision &Each) {
      return Each.Inst == D.Inst && Each.Context == D.Context &&
             Each.Turn == Turn;
    });
  };
  Plan Draft = Made.Draft;
  for (const Decision &D :
       Draft.Ties.size() < MaxTies ? All : ArrayRef<Decision>()) {
    const auto *Compare = dyn_cast<ICmpInst>(D.Inst);
    if (!(isDistance(D) ||
          (Compare && Compare->getOperand(0)->getType()->isPointerTy())) ||
        D.Left.isZero() || D.Right.isZero() ||
        (D.Left - D.Right).abs().ule(MaxTiedDistance))
      continue;
    if (!Compare || Compare->isRelational()) {
      if (tie(Draft, D))
        return Draft;
    } else if (!Made.Seen.Input && D.Turn + 1 == KeptTurns &&
               (D.Left != Earlier(D, 0)->Left ||
                D.Right != Earlier(D, 0)->Right)) {
      const Decision &End = *Earlier(D, Rng.below(KeptTurns - 1));
      const bool LeftWalks = D.Left != Earlier(D, 0)->Left;
      if (movePointer(Draft, *Made.Seen.Taken, End,
                      LeftWalks ? End.Right : End.Left,
                      LeftWalks ? End.Left : End.Right) &&
          Draft.Ties.size() > Made.Draft.Ties.size())
        return Draft;
      break;
    }
  }
  return std::nullopt;
}

std::optional<Explorer::Attempt> Explorer::nextAttempt() {
  if (!Waiting.empty() && Steps < Options.MaxSteps) {
    Attempt First = std::move(Waiting.front());
    Waiting.pop_front();
    return First;
  }
  while (Tries < TriesPerInput * Options.Inputs &&
         Stale < StalePerInput * Options.Inputs &&
         Steps < Options.MaxSteps / ShareOfSteps) {
    ++Stale;
    if (std::optional<Plan> Draft =
            ++Tries <= 4 || Rng.oneIn(10) ? fresh() : varied())
      return Attempt{std::move(*Draft), ShortRun};
  }
  // No input has shortened these loops, so their trip counts may be constants.
  while (!Slow.empty() && Steps < Options.MaxSteps) {
    const auto [Long, Had] = Slow.pop_back_val();
    if (isNew(Long->Seen.Taken->Blocks.getArrayRef()) &&
        (Insists || (Had == ShortRun && ++SlowTries <= MaxSlowTries)))
      return Attempt{
          Long->Draft,
          std::min(Options.MaxSteps, SaturatingMultiply(Had, SlowFactor))};
  }
  return std::nullopt;
}

Trial *Explorer::next() {
  while (std::optional<Attempt> Next = nextAttempt()) {
    Trial &Made = Trials.emplace_back(std::move(Next->Draft));
    Made.Seen = dryRun(P, Made.Draft, Next->MaxSteps);
    Steps += Made.Seen.Steps;
    const Course &Taken = *Made.Seen.Taken;
    if (std::optional<Plan> Tied = joined(Made))
      Waiting.push_front({std::move(*Tied), Next->MaxSteps});

    bool Reaches = false;
    bool Covers = false;
    auto Note = [&](Feature Seen) {
      Reaches |= Reached.insert(Seen).second;
      Covers |= Made.Seen.Input && Covered.insert(Seen).second;
    };
    for (const BasicBlock *Block : Taken.Blocks)
      Note({Block, 0});
    for (const Decision &D : Taken.Decisions)
      Note({D.Inst, featureOf(D)});
    if (Covers || Reaches)
      Stale = 0;
    if (Covers)
      return &Made;
    if (!Made.Seen.Input && (Reaches || Next->MaxSteps > ShortRun))
      repair(Made, Next->MaxSteps);
    else if (!Reaches)
      Trials.pop_back();
  }
  return nullptr;
}

} // namespace ptrfuzz::exec
