// A local that is used on a cold path. A pass that moves that path to another
// function must keep the local's value and its lifetime.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

void buildColdPaths(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::Lifetimes, 0},
             {Ingredient::TypeTags, 0},
             {Ingredient::Scopes, 0},
             {Ingredient::Loop, 50},
             {Ingredient::ConstantTripCount, 60},
             {Ingredient::DataExit, 0},
             {Ingredient::PointerCompare, 0},
             {Ingredient::LoadedCondition, 0},
             {Ingredient::Unaligned, 100}});
  Type *Ty = B.ElementTy = B.getInt64Ty();
  AllocaInst *Local = B.CreateAlloca(Ty, nullptr, "local");
  B.CreateLifetimeStart(Local);
  // If only the cold path uses the local, its first run sets it.
  const bool Shared = !B.wants(Ingredient::Loop) || Rng.oneIn(2);
  Value *First = nullptr;
  auto ColdPath = [&] {
    opaqueCall(B, /*UseMemory=*/false);
    cast<CallInst>(B.cursor()->getPrevNode())->addFnAttr(Attribute::Cold);
    if (First)
      guard(B, First, [&] { store(B, Local, Ty); });
    for (int64_t Left = Rng.between(2, 4); Left > 0; --Left) {
      output(B, load(B, Local, Ty));
      if (Rng.oneIn(4)) {
        B.CreateLifetimeEnd(Local);
        B.CreateLifetimeStart(Local);
        store(B, Local, Ty);
      } else {
        access(B, Rng.oneIn(2) ? Local : address(B), /*Write=*/true);
      }
    }
  };
  auto Body = [&] {
    Value *Taken = condition(B);
    if (!Shared) {
      PHINode *Counter = counterOf(B.loop());
      First = B.CreateICmpEQ(Counter, Counter->getIncomingValue(0), "first");
      Taken = B.CreateOr(First, Taken, "both");
    }
    guard(B, Taken, ColdPath);
  };
  if (Shared)
    store(B, Local, Ty);
  if (!Shared || B.wants(Ingredient::Loop))
    countedLoop(B, Body);
  else
    Body();
  if (Shared)
    load(B, Local, Ty);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
