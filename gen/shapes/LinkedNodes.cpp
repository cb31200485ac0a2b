// Nodes that hold a pointer and a number, and that point to one another or to
// themselves. Whether one has escaped, or is still there, turns on the forks.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

void buildLinkedNodes(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::PhiArms, 50},
             {Ingredient::HeaderPhi, 0},
             {Ingredient::LoadedCondition, 0},
             {Ingredient::PointerCompare, 0},
             {Ingredient::ComparedArms, 0},
             {Ingredient::IdleArm, 0},
             {Ingredient::Heap, 25},
             {Ingredient::PureCall, 30}});
  Type *Number = B.ElementTy = B.indexType();
  Type *Node = StructType::get(B.PtrTy, Number);
  auto NumberOf = [&](Value *Ptr) {
    return B.CreateStructGEP(Node, Ptr, 1, "p");
  };
  SmallVector<Value *> Nodes = {B.addParameter(B.PtrTy, "a")};
  SmallVector<Value *, 2> OnHeap;
  for (int64_t Left = Rng.between(1, 2); Left > 0; --Left) {
    Value *New = B.wants(Ingredient::Heap)
                     ? OnHeap.emplace_back(heapObject(B, 2))
                     : stackObject(B, Node, "node");
    storeValue(B, New, Nodes.front());
    store(B, NumberOf(New), Number);
    Nodes.push_back(New);
  }
  // The newest pointer is mostly the one that is followed.
  auto Any = [&] { return Rng.oneIn(2) ? Nodes.back() : Rng.pick(Nodes); };
  for (int64_t Left = Rng.between(2, 6); Left > 0; --Left) {
    Value *Ptr = Any();
    switch (Rng.below(6)) {
    case 0:
    case 1:
      Nodes.push_back(
          fork(B, [&](unsigned N) { return N ? Rng.pick(Nodes) : Ptr; }));
      break;
    case 2:
    case 3:
      storeValue(B, Ptr, Any());
      if (Rng.oneIn(2))
        break;
      [[fallthrough]];
    case 4:
      Nodes.push_back(load(B, Ptr, B.PtrTy));
      break;
    default:
      store(B, NumberOf(Ptr), Number);
    }
    if (B.wants(Ingredient::PureCall))
      opaqueCall(B, /*UseMemory=*/false);
    if (!OnHeap.empty() && Left < 3 && Rng.oneIn(3))
      freeObject(B, OnHeap.pop_back_val());
  }
  for (Value *Ptr : Nodes)
    if (Ptr == Nodes.back() || (Ptr->use_empty() && isa<Instruction>(Ptr)))
      load(B, NumberOf(Ptr), Number);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
