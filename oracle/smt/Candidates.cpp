#include "oracle/smt/Candidates.h"
#include "oracle/exec/Machine.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr size_t MaxInvariants = 4;
static constexpr size_t MaxRecordedIterations = 24;
static constexpr uint64_t MaxRecordedSteps = 5000;
static constexpr uint64_t MaxFactor = 32;

/// The children of \p Parent, in the order in which they can run.
static SmallVector<const Loop *> loopsIn(const Side &S, const Loop *Parent) {
  SmallVector<const Loop *> Loops;
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&S.Code.entry()))
    if (const Loop *L = S.Loops.getLoopFor(Block);
        L && L->getHeader() == Block && L->getParentLoop() == Parent)
      Loops.push_back(L);
  return Loops;
}

/// By how much the counter of a loop that the vectorizer has made goes up.
static unsigned factorOf(const Loop &L) {
  if (!L.getName().contains("vector.body") || !L.getLoopLatch())
    return 1;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (const auto *Next = dyn_cast<AddOperator>(
            Phi.getIncomingValueForBlock(L.getLoopLatch())))
      if (const auto *Step = dyn_cast<ConstantInt>(Next->getOperand(1));
          Step && Phi.getType()->isIntegerTy())
        return std::max<uint64_t>(1, Step->getLimitedValue(MaxFactor));
  return 1;
}

// A copy of a loop has its name and a suffix. A vector loop comes just ahead of
// the loop that it was made from.
static bool matchLoops(const Side &Before, const Loop *OldParent,
                       const Side &After, const Loop *NewParent,
                       Schedule &Plan) {
  const SmallVector<const Loop *> Old = loopsIn(Before, OldParent);
  const SmallVector<const Loop *> New = loopsIn(After, NewParent);
  auto Namesake = [&](const Loop *L) {
    const Loop *Best = nullptr;
    for (const Loop *Each : Old)
      if (Each->getHeader()->hasName() &&
          L->getName().starts_with(Each->getName()) &&
          (!Best || Best->getName().size() < Each->getName().size()))
        Best = Each;
    return Best;
  };
  for (const auto [Index, L] : enumerate(New)) {
    const Loop *Original = Old.size() == 1 ? Old[0] : nullptr;
    for (const Loop *Later : drop_begin(New, Index))
      Original = Original ? Original : Namesake(Later);
    if (!Original && Old.size() == New.size())
      Original = Old[Index];
    if (!Original)
      return false;
    Plan.Phases[L] = {Original, Original->isInnermost() ? factorOf(*L) : 1};
    if (!matchLoops(Before, Original, After, L, Plan))
      return false;
  }
  return New.size() >= Old.size();
}

namespace {
/// The value that each instruction first has in each iteration of a loop.
class Recorder : public exec::Observer {
public:
  using Iteration = DenseMap<const Instruction *, exec::OwnedRow>;

  Recorder(const Side &S, const Witness &Input) : Loops(S.Loops) {
    exec::Machine(
        S.Code, Input,
        {.MaxSteps = MaxRecordedSteps, .Watcher = this, .ShowsPhis = true})
        .run();
  }

  void onBlock(const BasicBlock &Block) override {
    if (Loops.isLoopHeader(&Block))
      Iterations[Loops.getLoopFor(&Block)].emplace_back();
  }

  void onValue(const Instruction &I, exec::Row Value) override {
    for (const Loop *L = Loops.getLoopFor(I.getParent()); L;
         L = L->getParentLoop())
      if (auto &Own = Iterations[L]; Own.size() <= MaxRecordedIterations)
        Own.back().try_emplace(&I, Value);
  }

  std::map<const Loop *, std::vector<Iteration>> Iterations;

private:
  const LoopInfo &Loops;
};

/// In how many iterations two values were alike, and in how many not.
struct Evidence {
  int Alike = 0;
  int Unlike = 0;
};
using Tally =
    DenseMap<std::pair<const Instruction *, const Instruction *>, Evidence>;
} // namespace

static void compare(const Loop &L, const Recorder::Iteration &Old,
                    const Recorder::Iteration &New, Tally &Counts) {
  for (const PHINode &Phi : L.getHeader()->phis())
    for (const auto &[I, Value] : Old)
      if (const auto Own = New.find(&Phi);
          Own != New.end() && I->getType() == Phi.getType() &&
          none_of(Value, std::mem_fn(&exec::Scalar::Marks))) {
        Evidence &Seen = Counts[{&Phi, I}];
        ++(equal(Value, Own->second,
                 [](const auto &A, const auto &B) { return A.Bits == B.Bits; })
               ? Seen.Alike
               : Seen.Unlike);
      }
}

static SmallVector<Invariant>
invariantsOf(const PHINode &Phi, const Loop &Original, const Tally &Counts) {
  std::multimap<int, Invariant, std::greater<>> Ranked;
  for (const BasicBlock *Block : Original.blocks())
    for (const Instruction &I : *Block) {
      const bool IsAccess = isa<LoadInst, StoreInst>(I);
      if ((IsAccess ? getLoadStoreType(&I) : I.getType()) != Phi.getType() ||
          !canRunAtHeader(I, Original))
        continue;
      const auto [Alike, Unlike] = Counts.lookup({&Phi, &I});
      const int Named = !I.hasName() ? 0
                        : Phi.getName() == I.getName()
                            ? 2000
                            : 1000 * Phi.getName().starts_with(I.getName());
      // A store may come between the header and a load.
      if (IsAccess)
        Ranked.emplace(Named + Alike - Unlike + 1, &I);
      else if (isa<PHINode>(I) && !Unlike)
        Ranked.emplace(Named + (Alike ? 500 + Alike : 0), &I);
      else if (!Unlike && (Alike || Named))
        Ranked.emplace(Named + Alike, &I);
    }
  SmallVector<Invariant> Best(make_second_range(Ranked));
  Best.truncate(std::min(Best.size(), MaxInvariants));
  return Best;
}

std::optional<Schedule> guessSchedule(const Side &Before, const Side &After,
                                      ArrayRef<Witness> Inputs) {
  Schedule Plan;
  if (!matchLoops(Before, nullptr, After, nullptr, Plan))
    return std::nullopt;
  auto IsShared = [&](const Phase &Own) {
    return count_if(make_second_range(Plan.Phases), [&](const Phase &Other) {
             return Other.Original == Own.Original;
           }) > 1;
  };
  Tally Counts;
  for (const Witness &Input : Inputs) {
    Recorder Old(Before, Input);
    Recorder New(After, Input);
    for (const auto &[L, Own] : Plan.Phases)
      if (!IsShared(Own))
        for (const auto [A, B] :
             zip(Old.Iterations[Own.Original], New.Iterations[L]))
          compare(*L, A, B, Counts);
  }
  for (auto &[L, Own] : Plan.Phases)
    for (const PHINode &Phi : L->getHeader()->phis())
      Own.Invariants.push_back(Own.Factor > 1
                                   ? SmallVector<Invariant>()
                                   : invariantsOf(Phi, *Own.Original, Counts));

  const ValueSymbolTable &Names = *After.Code.entry().getValueSymbolTable();
  for (const Instruction &I : instructions(Before.Code.entry())) {
    const auto *Twin = dyn_cast_or_null<LoadInst>(Names.lookup(I.getName()));
    if (isa<LoadInst>(I) &&
        Plan.Phases.size() == Before.Loops.getLoopsInPreorder().size() &&
        (!Twin || After.Loops.getLoopDepth(Twin->getParent()) !=
                      Before.Loops.getLoopDepth(I.getParent())))
      Plan.Moved.insert(&I);
    // A call may free what a later iteration accesses.
    Plan.NeedsEarlier |= isa<CallBase>(I) && !isa<IntrinsicInst>(I);
  }
  Plan.NeedsEarlier |= After.Code.MakesPromises || !Plan.Moved.empty();
  return Plan;
}

} // namespace ptrfuzz::smt
