// Nested loops that hand a scalar or a pointer down through their header phis
// and back up through their exit phis, with loads and stores along the way.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *movePointer(Builder &B, Value *Ptr) {
  access(B, Ptr, !B.Rng.oneIn(3));
  if (B.Rng.oneIn(3))
    access(B, address(B), B.Rng.oneIn(2));
  return B.Rng.oneIn(5) ? base(B) : neighbour(B, Ptr);
}

static Value *updateScalar(Builder &B, Value *V) {
  Type *Ty = V->getType();
  Value *Ptr = address(B);
  Value *Term = load(B, Ptr, Ty);
  const auto Opcode = B.Rng.pick(
      {Instruction::Add, Instruction::Add, Instruction::Sub, Instruction::Xor});
  Value *Next = B.CreateBinOp(Opcode, V, Term, "link");
  if (!B.Rng.oneIn(4)) {
    Value *To = B.Rng.oneIn(2) ? Ptr : address(B);
    storeValue(B, To, B.Rng.oneIn(3) ? V : Next);
  }
  return Next;
}

static Value *link(Builder &B, Value *V) {
  auto Step = V->getType()->isPointerTy() ? movePointer : updateScalar;
  if (B.wants(Ingredient::NoFork))
    return Step(B, V);
  return fork(B, [&](unsigned N) { return N == 0 ? Step(B, V) : V; });
}

/// Carries \p In through \p Depth loops. Returns what leaves them.
static Value *nest(Builder &B, Value *In, unsigned Depth) {
  Value *Phi = nullptr;
  Value *Next = nullptr;
  auto Body = [&](Value *V) {
    if (Depth > 1 && B.Rng.oneIn(4))
      V = link(B, V);
    if (Depth > 1)
      V = nest(B, V, Depth - 1);
    return Next = Depth == 1 || B.Rng.oneIn(4) ? link(B, V) : V;
  };
  countedLoop(
      B, [&] { Phi = carry(B, In, "chain", Body); }, Depth > 1 ? "outer." : "");
  BasicBlock *Exit = B.GetInsertBlock();
  PHINode *Out = PHINode::Create(In->getType(), 1, "out", Exit->begin());
  Out->addIncoming(B.isAvailable(Next) && !B.Rng.oneIn(4) ? Next : Phi,
                   Exit->getSinglePredecessor());
  return Out;
}

void buildPhiChain(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::EntryGuard, 0},
             {Ingredient::NoFork, 75},
             {Ingredient::OuterExit, 5},
             {Ingredient::ConstantTripCount, 45},
             {Ingredient::InvariantAddress, 60},
             {Ingredient::SamePointer, 50},
             {Ingredient::NoAlias, 50},
             {Ingredient::FloatType, 0}});
  Type *Ty = B.ElementTy->isIntegerTy() ? B.ElementTy : B.getInt32Ty();
  const bool Pointer = Rng.oneIn(4);
  Value *First = nullptr;
  if (Pointer)
    First = base(B);
  else
    First = Rng.oneIn(2) ? data(B, Ty) : load(B, freshAddress(B), Ty);
  Value *Last = nest(B, First, Rng.pick({2, 2, 2, 2, 3}));
  if (Pointer)
    load(B, Last, B.ElementTy);
  else
    storeValue(B, address(B), Last);
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
