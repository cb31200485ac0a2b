// Finds what belongs to a site, and the places near it.

#include "gen/edge/Edge.h"
#include "gen/parts/Parts.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::gen {

ArrayRef<EdgeChange> allHazards() {
  static constexpr EdgeChange Table[] = {
#define HAZARD(Function, Weight) {#Function, Weight, Function},
#define ENABLER(Function, Weight)
#include "gen/edge/Changes.def"
  };
  return Table;
}

ArrayRef<EdgeChange> allEnablers() {
  static constexpr EdgeChange Table[] = {
#define HAZARD(Function, Weight)
#define ENABLER(Function, Weight) {#Function, Weight, Function},
#include "gen/edge/Changes.def"
  };
  return Table;
}

bool canBeSite(const Instruction &I) {
  return canInsertBefore(I) && !I.isTerminator() &&
         !isa<AllocaInst, LifetimeIntrinsic>(I);
}

static bool isAddress(const Value *V) {
  return V->getType()->isPointerTy() && !isa<Function, ConstantData>(V);
}

static SmallVector<Value *, 2> addressesOf(Instruction &I) {
  if (Value *Ptr = getLoadStorePointerOperand(&I))
    return {Ptr};
  return SmallVector<Value *, 2>(
      make_filter_range(I.operand_values(), isAddress));
}

static void addSlice(Builder &B, Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (I && B.Nearby.insert(I).second && Depth)
    for (Value *Operand : I->operands())
      addSlice(B, Operand, Depth - 1);
}

/// The instructions that reach an object of \p Ptr.
static SmallVector<Instruction *> relativesOf(Function &F, Value *Ptr) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Ptr, Objects);
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (canBeSite(I) && I.mayReadOrWriteMemory() &&
        any_of(addressesOf(I), [&](Value *Other) {
          return Other == Ptr ||
                 is_contained(Objects, getUnderlyingObject(Other));
        }))
      Found.push_back(&I);
  return Found;
}

/// \p Ptr, or what it is made from, as far back as it takes to be available.
static Value *availableAncestor(Builder &B, Value *Ptr) {
  for (unsigned Step = 0; Step < 8 && isa<Instruction>(Ptr); ++Step) {
    if (B.isAvailable(Ptr) && !B.Rng.oneIn(6))
      return Ptr;
    SmallVector<Value *> Sources;
    if (isa<GetElementPtrInst>(Ptr) || isFork(Ptr))
      for (Value *Operand : cast<User>(Ptr)->operands())
        if (Operand->getType() == Ptr->getType() && isAddress(Operand))
          Sources.push_back(Operand);
    if (Sources.empty())
      break;
    Ptr = B.Rng.pick(Sources);
  }
  return B.isAvailable(Ptr) ? Ptr : nullptr;
}

std::optional<Site> focusOn(Builder &B, Instruction &At,
                            ArrayRef<Instruction *> Others) {
  constexpr unsigned SliceDepth = 6;
  B.moveTo(&At);
  const SmallVector<Value *, 2> Own = addressesOf(At);
  Value *Ptr = Own.empty() ? B.pickAvailable(isAddress) : B.Rng.pick(Own);
  if (!Ptr)
    return std::nullopt;
  B.PtrTy = cast<PointerType>(Ptr->getType());
  if (isAccess(At))
    B.ElementTy = getLoadStoreType(&At);

  // A rewrite concerns the stretch between the site and another access.
  SmallVector<Instruction *> Partners = relativesOf(B.function(), Ptr);
  if (!Others.empty())
    Partners.push_back(B.Rng.pick(Others));
  Partners.push_back(&At);
  addSlice(B, &At, SliceDepth);
  for (Instruction *Partner : Partners)
    addSlice(B, Partner, B.Rng.oneIn(2) ? SliceDepth : 0);

  Instruction *Anchor = B.Rng.oneIn(3) ? &At : B.Rng.pick(Partners);
  const uint64_t Where = B.Rng.below(10);
  if (Where < 3)
    B.moveTo(Anchor);
  else if (Where < 7)
    B.moveTo(Anchor->getNextNode());
  else if (Where < 8)
    B.moveTo(&*Anchor->getParent()->getFirstInsertionPt());
  else
    B.moveAnywhere();
  Value *Near = availableAncestor(B, Ptr);
  if (!Near)
    B.moveTo(&At);
  return Site{&At, Near ? Near : Ptr};
}

void moveLater(Builder &B) {
  Instruction *Here = B.cursor();
  const bool Last = B.Rng.oneIn(3);
  SmallVector<Instruction *> Places{Here};
  for (Instruction &I : instructions(B.function()))
    if (canInsertBefore(I) &&
        (I.isTerminator() || (!Last && I.mayReadOrWriteMemory())) &&
        (I.getParent() == Here->getParent()
             ? Here->comesBefore(&I)
             : B.dominators().dominates(Here->getParent(), I.getParent())))
      Places.push_back(&I);
  B.moveTo(B.Rng.pick(Places));
}

void moveLaterInTime(Builder &B) {
  if (B.loop() && B.Rng.oneIn(2))
    B.moveAnywhere();
  else
    moveLater(B);
}

void onSomePath(Builder &B, function_ref<void()> Body) {
  if (B.Rng.oneIn(4))
    guard(B, condition(B), Body);
  else
    Body();
}

} // namespace ptrfuzz::gen
