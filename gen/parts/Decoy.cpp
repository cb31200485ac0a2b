// Code that looks like other code nearby, to tempt a pass into reusing it or
// the facts that hold only there.

#include "gen/parts/Parts.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// How far up an address's expression is copied.
constexpr unsigned CopyDepth = 5;

static bool isPure(const Value *V) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V))
    return Call->getIntrinsicID() == Intrinsic::ptrmask;
  return isa<GetElementPtrInst, CastInst, BinaryOperator, SelectInst, CmpInst>(
      V);
}

static bool isRead(const Instruction &I) {
  return isa<LoadInst, CallInst>(I) && !I.mayWriteToMemory();
}

static Value *strongerCopy(Builder &B, Value *V, unsigned Depth) {
  if (Depth == 0 || !isa<GetElementPtrInst, CastInst, BinaryOperator>(V))
    return V;
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(strongerCopy(B, Operand, Depth - 1));
  if (auto *GEP = dyn_cast<GetElementPtrInst>(Copy)) {
    if (B.Rng.oneIn(2))
      GEP->setNoWrapFlags(
          GEP->getNoWrapFlags() |
          B.Rng.pick({GEPNoWrapFlags::inBounds(), GEPNoWrapFlags::all()}));
  } else if (isa<OverflowingBinaryOperator>(Copy)) {
    if (B.Rng.oneIn(3))
      Copy->setHasNoUnsignedWrap();
    else
      Copy->setHasNoSignedWrap();
  }
  return B.Insert(Copy, "twin");
}

void twin(Builder &B, Value *Ptr) {
  Value *Twin = strongerCopy(B, Ptr, CopyDepth);
  if (Twin == Ptr)
    return;
  // Storing poison is no UB, so the twin stays alive and promises nothing.
  auto Keep = [&] {
    Argument *Sink = B.parameter(B.PtrTy, "sink");
    if (!Sink->getParent())
      B.addAttribute(Sink, Attribute::get(B.getContext(), Attribute::NoAlias));
    B.CreateAlignedStore(Twin, Sink, Align(1));
  };
  if (B.Rng.oneIn(2)) {
    Keep();
    return;
  }
  // Under a guard, an access makes the flags true on that path alone.
  guard(B, condition(B), [&] { load(B, Twin, B.ElementTy); });
}

void idleAccess(Builder &B, Value *Ptr) {
  auto Emit = [&] {
    const uint64_t Bits = B.layout().getTypeAllocSizeInBits(B.ElementTy);
    const bool Wide = Bits <= 64 && B.Rng.oneIn(2);
    Type *Ty = Wide ? B.getIntNTy(Bits * B.Rng.pick({2, 2, 4})) : B.ElementTy;
    Instruction *Access = nullptr;
    if (B.Rng.oneIn(3))
      Access = store(B, Ptr, Ty);
    else
      Access = load(B, Ptr, Ty);
    if (!Wide)
      tagType(*Access, B.Rng.below(2));
    if (B.wants(Ingredient::Assume))
      assume(B);
  };
  Value *Condition = condition(B);
  if (!B.loop() && B.Rng.oneIn(3))
    sideExit(B, Condition, Emit);
  else
    guard(B, Condition, Emit);
}

void siblingLoads(Builder &B, Value *Ptr) {
  auto Emit = [&] { load(B, Ptr, accessType(B)); };
  if (B.Rng.oneIn(2)) {
    sideExit(B, condition(B), Emit);
    Emit();
    return;
  }
  for (Instruction *End : branch(B))
    B.at(End, Emit);
}

/// Computes at the cursor what \p V will be if control goes from there to
/// \p Merge. Null if that depends on more than phis and arithmetic. Reads are
/// made again, \p WithReads.
static Value *translate(Builder &B, Value *V, const BasicBlock *Merge,
                        unsigned Depth, bool WithReads = false) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !B.dominators().dominates(Merge, I->getParent()))
    return V;
  if (const auto *Phi = dyn_cast<PHINode>(I);
      Phi && Phi->getParent() == Merge) {
    Value *Arm = Phi->getIncomingValueForBlock(B.GetInsertBlock());
    return B.isAvailable(Arm) ? Arm : nullptr;
  }
  if (Depth == 0 || (!isPure(I) && !(WithReads && isRead(*I))))
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(
            translate(B, Operand, Merge, Depth - 1, WithReads)))
      return nullptr;
  Instruction *Copy = I->clone();
  copy(Operands, Copy->op_begin());
  return B.Insert(Copy, "early");
}

/// The nearest block above \p I where paths meet, or null. Adds the last
/// instruction of each path to \p Ends.
static BasicBlock *mergeAbove(Builder &B, const Instruction &I,
                              SmallVectorImpl<Instruction *> &Ends) {
  const DomTreeNode *Node = B.dominators()[I.getParent()];
  while (Node && !Node->getBlock()->hasNPredecessorsOrMore(2))
    Node = Node->getIDom();
  if (!Node)
    return nullptr;
  for (BasicBlock *From : predecessors(Node->getBlock()))
    if (canInsertBefore(*From->getTerminator()))
      Ends.push_back(From->getTerminator());
  // Splitting a block leaves its top, and so the merge, where it was.
  return Node->getBlock();
}

Value *anticipateResult(Builder &B, Instruction &Result, Action Then) {
  SmallVector<Instruction *> Ends;
  const BasicBlock *Merge = mergeAbove(B, Result, Ends);
  SSAUpdater Paths;
  Paths.Initialize(Result.getType(), "seen");
  Paths.AddAvailableValue(&B.function().getEntryBlock(),
                          Constant::getNullValue(Result.getType()));
  for (Instruction *End : Ends)
    B.at(End, [&] {
      if (Value *Early =
              translate(B, &Result, Merge, CopyDepth, /*WithReads=*/true);
          Early && !B.Rng.oneIn(5)) {
        Paths.AddAvailableValue(B.GetInsertBlock(), Early);
        Then();
      }
    });
  // A store on each path would be in the way, so they are kept by a phi.
  return Paths.GetValueInMiddleOfBlock(Result.getParent());
}

bool anticipate(Builder &B, LoadInst &Load, Action Then) {
  SmallVector<Instruction *> Ends;
  const BasicBlock *Merge = mergeAbove(B, Load, Ends);
  if (!Merge || Load.getPointerOperandType() != B.PtrTy)
    return false;
  // Load PRE fills in one missing path, and no more.
  if (Ends.size() > 1 && !B.Rng.oneIn(4)) {
    Instruction **Missing = Ends.begin() + B.Rng.below(Ends.size());
    // A load in the other way out of that path lets PRE use the branch.
    if (B.wants(Ingredient::SiblingLoads))
      B.at(*Missing, [&] {
        Value *Ptr = translate(B, Load.getPointerOperand(), Merge, CopyDepth);
        if (!Ptr)
          return;
        Then();
        sideExit(B, condition(B), [&] { load(B, Ptr, Load.getType()); });
      });
    Ends.erase(Missing);
  }

  bool Changed = false;
  for (Instruction *End : Ends)
    B.at(End, [&] {
      Value *Ptr = translate(B, Load.getPointerOperand(), Merge, CopyDepth);
      if (!Ptr)
        return;
      if (B.wants(Ingredient::Twin))
        twin(B, Ptr);
      if (B.Rng.oneIn(3))
        Ptr = respell(B, Ptr);
      access(B, Ptr, !B.Rng.oneIn(3));
      Then();
      Changed = true;
    });
  return Changed;
}

void extras(Builder &B) {
  static constexpr std::pair<Ingredient, void (*)(Builder &, Value *)>
      Decoys[] = {{Ingredient::Twin, twin},
                  {Ingredient::IdleAccess, idleAccess},
                  {Ingredient::SiblingLoads, siblingLoads}};
  for (const auto &[Needs, Emit] : Decoys)
    if (B.wants(Needs))
      if (Value *Ptr = usedAddress(B))
        Emit(B, Ptr);
  if (B.wants(Ingredient::Assume))
    assume(B);
  if (B.wants(Ingredient::Equality) && B.Rng.oneIn(2))
    if (Value *Ptr = usedAddress(B))
      underEquality(B, Ptr, [] {});
  if (B.wants(Ingredient::PureCall))
    opaqueCall(B, /*UseMemory=*/false);
  if (B.wants(Ingredient::MemoryCall))
    opaqueCall(B, /*UseMemory=*/true);
}

} // namespace ptrfuzz::gen
