// Values that are chosen at run time, and addresses made from them.

#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// \p Made counts the arms.
static Value *nestedFork(Builder &B, ArmMaker Arm, unsigned &Made,
                         unsigned Depth) {
  auto Next = [&] {
    if (Depth < 2 && Made < 2 && B.wants(Ingredient::NestedFork))
      return nestedFork(B, Arm, Made, Depth + 1);
    return Arm(Made++);
  };
  if (!B.wants(Ingredient::PhiArms)) {
    Value *First = Next();
    Value *Second = Next();
    if (B.Rng.oneIn(2))
      std::swap(First, Second);
    // A choice by comparing the arms: a minimum, or a fallback for one value.
    Value *Condition = B.wants(Ingredient::ComparedArms)
                           ? compare(B, First, Second)
                           : condition(B);
    return B.CreateSelect(Condition, First, Second, "fork");
  }
  const SmallVector<Instruction *> Ends = branch(B);
  SmallVector<Value *> Arms;
  for (Instruction *End : Ends)
    Arms.push_back(B.at(End, Next));
  PHINode *Phi = PHINode::Create(Arms[0]->getType(), Arms.size(), "fork",
                                 B.GetInsertBlock()->begin());
  for (auto [V, End] : zip(Arms, Ends))
    Phi->addIncoming(V, End->getParent());
  return Phi;
}

Value *fork(Builder &B, ArmMaker Arm) {
  unsigned Made = 0;
  return nestedFork(B, Arm, Made, 0);
}

bool isFork(const Value *V) {
  const auto *Phi = dyn_cast<PHINode>(V);
  return isa<SelectInst>(V) || (Phi && Phi->getNumIncomingValues() > 1);
}

Instruction *mirror(Instruction &Fork) {
  Instruction *Copy = Fork.clone();
  Copy->insertAfter(&Fork);
  Copy->setName("mirror");
  const unsigned Last = Copy->getNumOperands() - 1;
  Copy->getOperandUse(Last).swap(Copy->getOperandUse(Last - 1));
  return Copy;
}

Value *idleArm(Builder &B, Value *V) {
  Type *Ty = V->getType()->isPointerTy() ? B.indexType() : V->getType();
  Value *Distance = extremeConstant(B, Ty);
  if (B.Rng.oneIn(3))
    Distance = B.beforeLoop([&] {
      return B.CreateNSWMul(B.parameter(Ty, "k"), Distance, "overflow");
    });
  auto Emit = [&] {
    return withFlags(B, Ty == V->getType()
                            ? B.CreateAdd(V, Distance, "far")
                            : B.CreatePtrAdd(V, Distance, "far"));
  };
  return B.loop() && B.loop()->isLoopInvariant(V) ? B.beforeLoop(Emit) : Emit();
}

/// A header phi that is no induction: it changes once, alternates, or lags one
/// iteration behind an address.
static Value *headerFork(Builder &B) {
  Value *First = base(B);
  Value *Second = base(B);
  return carry(B, First, "fork", [&](Value *Phi) {
    switch (B.Rng.below(3)) {
    case 0:
      return Second;
    case 1:
      return carry(B, Second, "other", [&](Value *) { return Phi; });
    default:
      return address(B);
    }
  });
}

static Value *forkOfBases(Builder &B) {
  if (B.loop() && B.wants(Ingredient::HeaderPhi))
    return headerFork(B);
  auto Emit = [&] {
    Value *First = base(B);
    return fork(B, [&](unsigned N) {
      if (N == 0)
        return First;
      if (B.wants(Ingredient::IdleArm))
        return idleArm(B, First);
      if (B.wants(Ingredient::Neighbour))
        return B.beforeLoop([&] { return neighbour(B, First); });
      return base(B);
    });
  };
  return B.wants(Ingredient::OutsideFork) ? B.beforeLoop(Emit) : Emit();
}

static Value *forkOfOffsets(Builder &B) {
  Value *Seed = indexSeed(B);
  // LoopAccessAnalysis follows no fork through an extension.
  if (B.loop() && !B.wants(Ingredient::NarrowIndex))
    Seed = resize(B, Seed, B.indexType());
  Type *Ty = Seed->getType();
  Value *Offset = nullptr;
  if (B.Rng.oneIn(3)) {
    Offset = fork(B, [&](unsigned N) -> Value * {
      if (N > 0 && B.wants(Ingredient::IdleArm))
        return extremeConstant(B, Ty);
      return uniformIndex(B, Ty);
    });
    const auto Opcode = B.wants(Ingredient::SymbolicStride)
                            ? Instruction::Mul
                            : B.Rng.pick({Instruction::Add, Instruction::Sub});
    Offset = withFlags(B, B.CreateBinOp(Opcode, Seed, Offset, "idx"));
  } else {
    Offset = fork(B, [&](unsigned N) {
      if (N > 0 && B.wants(Ingredient::IdleArm))
        return idleArm(B, Seed);
      if (N > 0 && B.wants(Ingredient::UniformArm))
        return uniformIndex(B, Ty);
      Value *Arm = arithmetic(B, Seed);
      if (N > 0 && Arm == Seed)
        return withFlags(B, B.CreateAdd(Seed, smallConstant(B, Ty), "idx"));
      return Arm;
    });
    if (!B.loop() || B.Rng.oneIn(4))
      Offset = arithmetic(B, Offset);
  }
  return resize(B, Offset, B.indexType());
}

static Value *forkOfAddresses(Builder &B) {
  return fork(B, [&](unsigned N) {
    if (N > 0 && B.wants(Ingredient::UniformArm))
      return base(B);
    Value *Ptr = address(B);
    return N > 0 && B.wants(Ingredient::IdleArm) ? idleArm(B, Ptr) : Ptr;
  });
}

Value *mirroredFork(Builder &B) {
  Value *Old = B.pickAvailable([&](Value *V) {
    if (!isFork(V) || V->getType() != B.PtrTy)
      return false;
    // Exchanged arms must still dominate their edges.
    auto *Fork = cast<Instruction>(V);
    return all_of(Fork->operands(), [&](Value *Arm) {
      return B.dominators().dominates(Arm, Fork);
    });
  });
  return Old ? mirror(*cast<Instruction>(Old)) : nullptr;
}

static Value *anyFork(Builder &B) {
  if (B.wants(Ingredient::MirroredFork)) {
    Value *Base = mirroredFork(B);
    if (!Base)
      Base = forkOfBases(B);
    return element(B, Base, index(B));
  }
  switch (B.Rng.below(3)) {
  case 0: {
    Value *Base = forkOfBases(B);
    return B.wants(Ingredient::BareBase) ? Base : element(B, Base, index(B));
  }
  case 1: {
    Value *Base = base(B);
    return element(B, Base, forkOfOffsets(B));
  }
  default:
    return forkOfAddresses(B);
  }
}

Value *forkedAddress(Builder &B) {
  if (!B.loop() || B.wants(Ingredient::IrregularFork))
    return anyFork(B);
  // LoopAccessAnalysis takes the arms of a phi of addresses one by one. Other
  // forks it follows only if they have two arms that provably do not wrap.
  if (B.wants(Ingredient::PhiArms) && B.Rng.oneIn(2))
    return forkOfAddresses(B);
  return B.without({Ingredient::NestedFork, Ingredient::SwitchArms,
                    Ingredient::Scale, Ingredient::RepeatedIndex,
                    Ingredient::SymbolicStride, Ingredient::NonAffine,
                    Ingredient::Gather, Ingredient::NarrowIndex,
                    Ingredient::ByteOffset, Ingredient::AggregateIndex,
                    Ingredient::MixedWidths, Ingredient::PointerInduction},
                   [&] { return anyFork(B); });
}

} // namespace ptrfuzz::gen
