// Changes a copy of a program until the result is valid, small enough and has a
// run without UB.

#include "gen/Generator.h"
#include "gen/Repair.h"
#include "gen/edge/Edge.h"
#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "ir/Program.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace ptrfuzz::gen;

namespace ptrfuzz {

ArrayRef<Mutation> gen::allMutations() {
  static constexpr Mutation Mutations[] = {
#define MUTATION(Function, Weight, Size)                                       \
  {#Function, Weight, Growth::Size, Function},
#include "gen/mutations/Mutations.def"
  };
  return Mutations;
}

/// The copies to try before giving up.
constexpr unsigned Attempts = 8;
/// Above this size, growing gets ever less likely.
constexpr unsigned UsualSize = MaxProgramSize / 2;

static const Function *pickFunction(const Module &M, Random &Rng) {
  SmallVector<const Function *> Defined;
  for (const Function &F : M)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  return Defined.empty() ? nullptr : Rng.pick(Defined);
}

static const Mutation &pickMutation(Random &Rng, unsigned Size, bool Shrink) {
  const bool MayGrow = Size <= UsualSize + Rng.below(UsualSize);
  const Mutation *Chosen = nullptr;
  unsigned Total = 0;
  for (const Mutation &M : allMutations()) {
    if (Shrink ? M.Size != Growth::Shrinks
               : M.Size == Growth::Grows && !MayGrow)
      continue;
    Total += M.Weight;
    if (Rng.below(Total) < M.Weight)
      Chosen = &M;
  }
  return *Chosen;
}

bool gen::mutateOnce(Builder &B, bool Shrink) {
  const unsigned Size = B.function().getInstructionCount();
  for (unsigned I = 0; I < Attempts; ++I)
    if (pickMutation(B.Rng, Size, Shrink).Apply(B))
      return true;
  return false;
}

static std::string text(const Function &F) {
  std::string Text;
  raw_string_ostream(Text) << F;
  return Text;
}

/// Whether \p M is one program, rather than a collection of functions.
static bool staysWhole(const Module &M) {
  return (originOf(M) && originOf(M)->HasCallees) ||
         any_of(M, std::mem_fn(&Function::hasLocalLinkage));
}

static std::unique_ptr<Module> workingCopy(const Function &Original,
                                           ValueToValueMapTy &Map) {
  const bool Whole = staysWhole(*Original.getParent());
  std::unique_ptr<Module> M =
      CloneModule(*Original.getParent(), Map, [&](const GlobalValue *G) {
        return Whole || G == &Original || isa<GlobalVariable>(G);
      });
  StripDebugInfo(*M);
  EliminateUnreachableBlocks(cast<Function>(*Map[&Original]));
  return M;
}

/// A module in which \p Original is changed by \p Change, and has at most \p
/// Limit instructions. Null if no attempt is good.
static std::unique_ptr<Module> change(const Function &Original, Random &Rng,
                                      unsigned Limit, bool Observe,
                                      function_ref<bool(Builder &)> Change) {
  for (unsigned I = 0; I < Attempts; ++I) {
    ValueToValueMapTy Map;
    std::unique_ptr<Module> M = workingCopy(Original, Map);
    auto &Copy = cast<Function>(*Map[&Original]);
    Builder B(Copy, Rng);
    const bool Changed = Change(B);
    if (Changed && Observe)
      observeLoads(B);
    Function &F = B.finish();
    // Some IR, such as a musttail call, has rules that the parts do not know.
    if (!Changed || F.getInstructionCount() > Limit || verifyModule(*M))
      continue;
    // A repair may take back just what was changed.
    const Health H = repair(const_cast<Function &>(*mainEntry(*M)));
    if (H == Health::Defined ||
        (H == Health::Repaired && text(F) != text(Original)))
      return M;
  }
  return nullptr;
}

static bool changeAtEdge(Builder &B, ArrayRef<EdgeChange> Table,
                         Instruction &At, ArrayRef<Instruction *> Others) {
  const std::optional<Site> Where = focusOn(B, At, Others);
  int64_t Left = B.Rng.between(
      1, sum_of(map_range(Table, std::mem_fn(&EdgeChange::Weight))));
  return Where && find_if(Table, [&](const EdgeChange &Each) {
                    return (Left -= Each.Weight) <= 0;
                  })->Apply(B, *Where);
}

Variant vary(const Function &Entry, ArrayRef<const Instruction *> Sites,
             Step What, Random &Rng) {
  // What happens in a callee is not told apart, so any place there will do.
  const Function &F = staysWhole(*Entry.getParent()) && !Rng.oneIn(4)
                          ? *pickFunction(*Entry.getParent(), Rng)
                          : Entry;
  if (&F != &Entry)
    Sites = {};
  const unsigned Limit = std::max(F.getInstructionCount(), MaxProgramSize) + 16;
  for (unsigned I = 0; I < Attempts; ++I) {
    ValueToValueMapTy Map;
    std::unique_ptr<Module> M = workingCopy(F, Map);
    Builder B(cast<Function>(*Map[&F]), Rng);
    SmallVector<Instruction *> Copies;
    for (const Instruction *Each : Sites)
      if (auto *Copy = dyn_cast_or_null<Instruction>(Map.lookup(Each));
          Copy && canBeSite(*Copy))
        Copies.push_back(Copy);
    Map.clear();
    Instruction *At = !Copies.empty()
                          ? Rng.pick(Copies)
                          : B.pickInstruction([](Instruction &I) {
                              return canBeSite(I) && I.mayReadOrWriteMemory();
                            });
    if (!At)
      break;
    const WeakVH Followed(At);
    if (!changeAtEdge(B, What == Step::AddHazard ? allHazards() : allEnablers(),
                      *At, Copies))
      continue;
    observeLoads(B);
    if (B.finish().getInstructionCount() <= Limit && !verifyModule(*M))
      return {std::move(M),
              &F == &Entry ? cast_or_null<Instruction>(Followed) : nullptr};
  }
  return {};
}

std::unique_ptr<Module> mutate(const Module &M, Random &Rng, bool Shrink) {
  const Function *F = pickFunction(M, Rng);
  if (!F)
    return nullptr;
  const unsigned Size = F->getInstructionCount();
  const unsigned Limit = Shrink ? Size - 1 : std::max(Size, MaxProgramSize);
  return change(*F, Rng, Limit, /*Observe=*/!Shrink, [&](Builder &B) {
    if (!Shrink && Rng.oneIn(3)) {
      Instruction *At = B.pickInstruction(isAccess);
      return At && changeAtEdge(B, allHazards(), *At, {});
    }
    if (!mutateOnce(B, Shrink))
      return false;
    // Some bugs lie two steps from anything that the feedback would keep.
    if (!Shrink && Rng.oneIn(3))
      mutateOnce(B, Shrink);
    return true;
  });
}

} // namespace ptrfuzz
