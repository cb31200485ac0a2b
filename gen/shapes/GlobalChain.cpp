// A straight line over integer globals and pointers kept in globals. Each store
// through such a pointer may force a reload of any global that has escaped.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {
namespace {

struct Globals {
  SmallVector<GlobalVariable *> Integers;
  SmallVector<GlobalVariable *> Pointers;
};

} // namespace

static Globals declare(Builder &B, unsigned Count) {
  const unsigned InternalPercent = B.Rng.pick({0, 60, 100, 100});
  auto Add = [&](Constant *Initial, StringRef Name) {
    const auto Linkage = B.Rng.percent(InternalPercent)
                             ? GlobalValue::InternalLinkage
                             : GlobalValue::ExternalLinkage;
    return new GlobalVariable(B.module(), Initial->getType(),
                              /*isConstant=*/false, Linkage, Initial, Name);
  };
  Globals All;
  for (unsigned I = 0; I < Count; ++I)
    All.Integers.push_back(Add(integer(B.ElementTy, I), "g"));
  // An initializer lets an address escape, so only some are used in one.
  const uint64_t Escaped = 1 + B.Rng.below((Count + 1) / 2);
  for (unsigned I = 0; I < Count; ++I)
    All.Pointers.push_back(Add(All.Integers[B.Rng.below(Escaped)], "ptr"));
  return All;
}

static Value *loadPointer(Builder &B, Value *From) {
  LoadInst *Load = load(B, From, B.PtrTy);
  // Nothing is forwarded to a volatile load, so an analysis has to answer.
  Load->setVolatile(B.Rng.oneIn(8));
  return Load;
}

/// Lets one pointer point at a global of either kind, and uses it as such.
static void redirect(Builder &B, const Globals &All) {
  GlobalVariable *Holder = B.Rng.pick(All.Pointers);
  GlobalVariable *Target =
      B.Rng.pick(B.Rng.oneIn(3) ? All.Pointers : All.Integers);
  B.CreateStore(Target, Holder);
  if (B.Rng.oneIn(3))
    return;
  store(B, loadPointer(B, Holder), Target->getValueType());
  load(B, Target, Target->getValueType());
}

static void step(Builder &B, const Globals &All) {
  Value *Integer = B.Rng.pick(All.Integers);
  switch (B.Rng.below(8)) {
  case 0:
    redirect(B, All);
    break;
  case 1:
    if (B.wants(Ingredient::MemoryCall))
      opaqueCall(B, /*UseMemory=*/true);
    else
      access(B, base(B), B.Rng.oneIn(2));
    break;
  case 2:
  case 3:
    store(B, Integer, B.ElementTy);
    if (B.Rng.oneIn(2))
      access(B, loadPointer(B, B.Rng.pick(All.Pointers)), !B.Rng.oneIn(3));
    access(B, Integer, B.Rng.oneIn(2));
    break;
  default:
    Value *V = load(B, Integer, B.ElementTy);
    Value *Ptr = loadPointer(B, B.Rng.pick(All.Pointers));
    storeValue(B, Ptr, V);
  }
}

void buildGlobalChain(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::MixedWidths, 0},
             {Ingredient::Masked, 0},
             {Ingredient::MemoryCall, 70},
             {Ingredient::MemIntrinsic, 0},
             {Ingredient::PtrMask, 0},
             {Ingredient::SharedBase, 30},
             {Ingredient::TypeTags, 8},
             {Ingredient::Scopes, 8}});
  if (Rng.oneIn(2))
    retarget(B, "mips-unknown-linux-gnu");
  B.ElementTy = B.getIntNTy(Rng.pick({8, 16, 32, 32, 32}));
  const bool Long = Rng.oneIn(12);
  const Globals All = declare(B, Long ? Rng.between(8, 30) : Rng.between(2, 3));
  for (int64_t Left = Long ? Rng.between(12, 30) : Rng.between(3, 7); Left > 0;
       --Left)
    step(B, All);
  load(B, Rng.pick(All.Integers), B.ElementTy);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
