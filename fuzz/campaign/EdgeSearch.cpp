#include "fuzz/campaign/EdgeSearch.h"
#include "ir/ProgramFile.h"
#include "subject/Footprint.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// Features are told apart modulo this, which bounds a pool.
static constexpr uint64_t PoolSlots = 512;
/// Programs on which nothing happened have no features, and go in turn.
static constexpr uint64_t IdleSlots = 32;
/// For each kind of difference between the builds.
static constexpr uint64_t ParentsOfDifference = 4;
/// A larger program costs too much for the chance that a hazard matters in it.
static constexpr unsigned LargestParent = 400;

std::optional<uint64_t> EdgeSearch::Pool::slotFor(ArrayRef<uint64_t> Features,
                                                  unsigned Size,
                                                  Random &Rng) const {
  for (const uint64_t Feature : Features)
    if (!Slots.contains(Feature % PoolSlots))
      return Feature % PoolSlots;
  // Small parents are cheap, and a hazard in one is likely to matter. But if
  // only smaller ones got in, no two hazards would ever meet.
  const uint64_t Slot = Rng.pick(Features) % PoolSlots;
  if (Size < Slots.find(Slot)->second.Size || Rng.oneIn(4))
    return Slot;
  return std::nullopt;
}

bool EdgeSearch::screen(const TestCase &Case, const Evaluation &E,
                        Random &Rng) {
  const Answer &A = *E.TheAnswer;
  Waiting.reset();
  if (A.What > Answer::Kind::Rewritten)
    return true;
  const Function &F = *E.Entry;
  std::vector<const Instruction *> Sites = footprintOf(F, A);
  const bool Differs = A.WithTwin == Agreement::Different;
  const bool Survived = Case.MadeBy == Step::AddHazard && Case.Site
                            ? is_contained(Sites, Case.Site)
                            : !Sites.empty();
  const bool Wanted =
      Differs ||
      (A.WithTwin == Agreement::Same ? Case.Sampled : Survived || !Case.MadeBy);

  Pool &Home = Differs                     ? Differing
               : Sites.empty()             ? Idle
               : Case.Origin.Shape.empty() ? Foreign
                                           : Acting;
  std::vector<uint64_t> Features = A.Features;
  if (Features.empty() || Sites.empty())
    Features = {Rng.below(IdleSlots)};
  if (Differs) {
    Difference Apart = differenceOf(F, A, *A.OfTwin);
    if (!Apart.Sites.empty())
      Sites = std::move(Apart.Sites);
    Features = {Apart.Kind + Rng.below(ParentsOfDifference)};
  }
  const unsigned Size = F.getInstructionCount();
  std::optional<uint64_t> Slot;
  if (Size <= LargestParent && Case.Slices.size() == 1)
    Slot = Home.slotFor(Features, Size, Rng);
  if (!Slot && !Wanted)
    return false;
  if (Case.MadeBy && errorToBool(findDefinedRun(F, 6).takeError()))
    return false;
  if (Slot) {
    Parent New{Case.text(), {}, Size};
    for (const auto [Position, I] : enumerate(instructions(F)))
      if (is_contained(Sites, &I))
        New.Sites.push_back(Position);
    Waiting = {&Home, *Slot, std::move(New)};
  }
  if (!Wanted || Case.How == TestCase::Mode::Features)
    hear(Verdict::NoClaim);
  return Wanted;
}

void EdgeSearch::hear(Verdict Result) {
  // The variants of a failure only show it again, and those of a program that
  // the oracle cannot follow show nothing.
  if (Waiting && Result >= Verdict::Tested)
    Waiting->Home->Slots[Waiting->Slot] = std::move(Waiting->Itself);
  Waiting.reset();
}

const EdgeSearch::Pool *EdgeSearch::pickPool(Random &Rng) const {
  // Each gets that percentage of what those before it have left.
  const std::pair<const Pool *, unsigned> Chances[] = {{&Differing, 60},
                                                       {&Foreign, 50},
                                                       {&Idle, 12},
                                                       {&Acting, 100},
                                                       {&Idle, 100}};
  for (const auto &[Each, Percent] : Chances)
    if (!Each->Slots.empty() && Rng.percent(Percent))
      return Each;
  return nullptr;
}

void EdgeSearch::addVariants(std::vector<TestCase> &Round, size_t Count,
                             Harness &Tester, LLVMContext &Context,
                             Random &Rng) const {
  const Pool *From = pickPool(Rng);
  if (!From)
    return;
  const Parent &Chosen = Rng.pick(From->Slots).second;
  const std::unique_ptr<Module> M =
      expectedToOptional(parseProgram(Chosen.Text, "", Context))
          .value_or(nullptr);
  Tester.Time.book(Profile::Parser);
  if (!M)
    return;
  const Function &F = *mainEntry(*M);
  SmallVector<const Instruction *> Sites;
  for (const auto [Position, I] : enumerate(instructions(F)))
    if (is_contained(Chosen.Sites, Position))
      Sites.push_back(&I);

  for (; Count > 0; --Count) {
    const Step What =
        From == &Idle || Rng.oneIn(5) ? Step::RemoveObstacle : Step::AddHazard;
    Variant Next = vary(F, Sites, What, Rng);
    if (!Next.Owner)
      return;
    TestCase Case = Tester.load(std::move(Next.Owner), Under);
    Case.MadeBy = What;
    Case.Site = Next.Site;
    Case.Sampled = false;
    if (!Tester.isRepeat(Case.Origin.Text))
      Round.push_back(std::move(Case));
  }
}

} // namespace ptrfuzz
