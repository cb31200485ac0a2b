// Loops over arrays, regular enough for passes to transform them. The shapes
// differ in the statement that sits among plain copies.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static void copyElement(Builder &B) {
  Value *From = B.wants(Ingredient::NoFork) ? address(B) : forkedAddress(B);
  auto Read = [&] { access(B, From, /*Write=*/false); };
  if (B.wants(Ingredient::RangeTest))
    guard(B, rangeTest(B, From), Read);
  else
    Read();
  auto Write = [&] { access(B, freshAddress(B), /*Write=*/true); };
  maybeGuard(B, Write);
}

/// An element, and the one \p Distance further on. The distance may be hidden
/// in the arms of two forks, or behind a phi.
static std::pair<Value *, Value *> elementsApart(Builder &B, int64_t Distance) {
  Value *Base = base(B);
  Value *Index = resize(B, indexSeed(B), B.indexType());
  auto Ahead = [&](Value *Ptr) {
    return element(B, Ptr, integer(B.indexType(), Distance));
  };
  if (B.wants(Ingredient::ParallelForks)) {
    const auto [Near, Far] = B.beforeLoop([&] {
      Value *Other = base(B);
      Value *Condition = condition(B);
      Value *First = Ahead(Base);
      Value *Second = Ahead(Other);
      Value *Behind = B.CreateSelect(Condition, Base, Other, "fork");
      return std::pair(Behind,
                       B.CreateSelect(Condition, First, Second, "fork"));
    });
    Value *From = element(B, Near, Index);
    return {From, element(B, Far, Index)};
  }
  Value *From = element(B, Base, Index);
  Value *To = Ahead(From);
  if (!B.wants(Ingredient::HeaderPhi))
    return {From, To};
  return {carry(B, base(B), "lag", [&](Value *) { return To; }),
          B.Rng.oneIn(2) ? From : To};
}

/// Reads an element and writes the one \p Distance further on.
static void recurrence(Builder &B, int64_t Distance) {
  const auto [From, To] = elementsApart(B, Distance);
  const bool WriteFirst = B.wants(Ingredient::EarlyStore);
  access(B, WriteFirst ? To : From, WriteFirst);
  // A third access may change a part of what is handed on.
  if (B.Rng.oneIn(6)) {
    Value *Near = B.CreatePtrAdd(To, smallConstant(B, B.indexType()), "p");
    store(B, Near, B.Rng.oneIn(2) ? B.getInt8Ty() : B.ElementTy);
  }
  access(B, WriteFirst ? From : To, !WriteFirst);
}

/// Accesses the fields of an array of records, which a vectorizer joins into
/// one wide access. The last field may be left out.
static void interleaved(Builder &B) {
  const int64_t Fields = B.Rng.pick({2, 2, 3, 4});
  Value *Base = base(B);
  Value *Index = resize(B, indexSeed(B), B.indexType());
  Index =
      withFlags(B, B.CreateMul(Index, integer(B.indexType(), Fields), "idx"));
  const bool Write = B.Rng.oneIn(2);
  for (int64_t Left = B.Rng.between(2, 4); Left > 0; --Left) {
    Value *Field = integer(B.indexType(), B.Rng.below(Fields));
    Value *Ptr =
        element(B, Base, withFlags(B, B.CreateAdd(Index, Field, "idx")));
    access(B, Ptr, Write != B.Rng.oneIn(4));
  }
}

/// The start of an array that the loop has walked so far, or null.
static Value *walkedArray(Builder &B) {
  auto *Element = dyn_cast_or_null<GetElementPtrInst>(usedAddress(B));
  return Element && B.loop()->isLoopInvariant(Element->getPointerOperand())
             ? Element->getPointerOperand()
             : nullptr;
}

/// Accesses one address in every iteration, or in some. It may lie in the way
/// of another access.
static void invariantAccess(Builder &B) {
  Value *Ptr = B.Rng.oneIn(2) ? walkedArray(B) : nullptr;
  if (!Ptr)
    Ptr = base(B);
  if (B.Rng.oneIn(2))
    Ptr = element(B, Ptr, uniformIndex(B, B.indexType()));
  auto Emit = [&] {
    const bool Write = B.Rng.oneIn(2);
    if (!Write || B.Rng.oneIn(2))
      access(B, Ptr, /*Write=*/false);
    if (Write)
      access(B, Ptr, /*Write=*/true);
  };
  maybeGuard(B, Emit);
}

/// A loop of \p Special and up to \p MostCopies copies, in any order.
static void arrayLoop(Builder &B, int64_t MostCopies, Action Special) {
  auto Inner = [&] {
    countedLoop(B, [&] {
      const int64_t Copies =
          MostCopies == 0 || B.Rng.oneIn(8) ? 0 : B.Rng.between(1, MostCopies);
      const int64_t Position = B.Rng.between(0, Copies);
      const int64_t Extra = B.Rng.between(0, Copies + 1);
      for (int64_t I = 0; I <= Copies + 1; ++I) {
        if (I == Extra)
          extras(B);
        if (I <= Copies)
          I == Position ? Special() : copyElement(B);
      }
      // A loaded value that leaves the loop stops most loop passes.
      if (B.pickAvailable(isUnusedRead) && !B.Rng.oneIn(4))
        store(B, freshAddress(B), B.ElementTy);
    });
  };
  if (B.wants(Ingredient::OuterLoop))
    countedLoop(B, Inner, "outer.");
  else
    Inner();
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

static void vectorStatement(Builder &B) {
  switch (B.Rng.below(6)) {
  case 0:
    invariantAccess(B);
    break;
  case 1:
    reduction(B);
    break;
  case 2:
    copyAtUnknownDistance(B);
    break;
  case 3:
    interleaved(B);
    break;
  default:
    const int64_t Distance = B.Rng.pick({0, 1, 2, 3, 3, 4, 6, 7, 8, 9, 16, 32});
    recurrence(B, B.Rng.oneIn(2) ? Distance : -Distance);
  }
}

void buildVectorLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::LoopHints, 85},
             {Ingredient::NoFork, 75},
             {Ingredient::OuterLoop, 15},
             {Ingredient::PaddedType, 12},
             {Ingredient::EarlyStore, 45},
             {Ingredient::HugeTripCount, 4},
             {Ingredient::VectorType, 0}});
  arrayLoop(B, 1, [&] { vectorStatement(B); });
}

void buildTargetLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::LoopHints, 0},
             {Ingredient::NoFork, 85},
             {Ingredient::NoAlias, 70},
             {Ingredient::OuterLoop, 3},
             {Ingredient::CountDown, 18},
             {Ingredient::Guard, 25},
             {Ingredient::Gather, 10},
             {Ingredient::Unaligned, 10},
             {Ingredient::Dereferenceable, 20},
             {Ingredient::PaddedType, 3},
             {Ingredient::VectorType, 0}});
  const bool Scalable = chooseVectorTarget(B);
  arrayLoop(B, 1, [&] {
    Rng.oneIn(3)   ? interleaved(B)
    : Rng.oneIn(3) ? copyElement(B)
                   : vectorStatement(B);
    const Loop &L = *B.loop();
    addLoopHint(L, "llvm.loop.vectorize.enable", B.getTrue());
    addLoopHint(L, "llvm.loop.vectorize.predicate.enable",
                B.getInt1(Rng.oneIn(2)));
    if (Scalable)
      addLoopHint(L, "llvm.loop.vectorize.scalable.enable",
                  B.getInt1(!Rng.oneIn(5)));
    // Otherwise the cost model chooses.
    if (Rng.oneIn(2))
      addLoopHint(L, "llvm.loop.vectorize.width", B.getInt32(Rng.pick({2, 4})));
    if (!Rng.oneIn(4))
      addLoopHint(L, "llvm.loop.interleave.count",
                  B.getInt32(Rng.pick({1, 1, 2})));
  });
}

void buildSearchLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::LoopHints, 100},
             {Ingredient::SymbolicStep, 12},
             {Ingredient::ConstantOffset, 20},
             {Ingredient::SymbolicOffset, 2},
             {Ingredient::Scale, 2},
             {Ingredient::NegativeStride, 4},
             {Ingredient::LoadedCondition, 0},
             {Ingredient::PointerCompare, 0},
             {Ingredient::DataExit, 0},
             {Ingredient::Dereferenceable, 0},
             {Ingredient::Align, 0},
             {Ingredient::Unaligned, 20}});
  if (Rng.oneIn(2))
    chooseVectorTarget(B);
  B.ElementTy = B.getIntNTy(Rng.pick({8, 16, 32}));
  const int64_t Count = Rng.pick({8, 16, 17, 19, 33});
  B.Bound = integer(B.indexType(), Count);
  auto Element = [&] {
    // Lanes past the match are read too, so they must be known to be there.
    Argument *Array = B.addParameter(B.PtrTy, "known");
    const uint64_t Size = B.layout().getTypeAllocSize(B.ElementTy);
    B.addAttribute(
        Array,
        Attribute::getWithDereferenceableBytes(
            B.getContext(), Size * (Count + Rng.pick({-1, 0, 0, 1, 20, 20}))));
    B.addAttribute(Array,
                   Attribute::getWithAlignment(B.getContext(), Align(Size)));
    return load(B, element(B, Array, index(B)), B.ElementTy);
  };
  countedLoop(B, [&] {
    Value *Found = nullptr;
    if (Rng.oneIn(3)) {
      Found = condition(B);
    } else {
      Value *Left = Element();
      Found = compare(B, Left, Rng.oneIn(3) ? Element() : data(B, B.ElementTy));
    }
    Value *Counter = counterOf(B.loop());
    sideExit(B, Found, [&] { output(B, Counter); });
  });
  addPromises(B);
  observeLoads(B);
  B.finish();
}

void buildCarriedLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::LoopHints, 0},
             {Ingredient::NoFork, 85},
             {Ingredient::NoAlias, 70},
             {Ingredient::EarlyStore, 15},
             {Ingredient::PureCall, 10},
             {Ingredient::Guard, 6},
             {Ingredient::NarrowCounter, 6},
             {Ingredient::NonAffine, 1},
             {Ingredient::Gather, 1},
             {Ingredient::Scale, 10},
             {Ingredient::HugeTripCount, 6},
             {Ingredient::SharedBase, 10},
             {Ingredient::Neighbour, 10},
             {Ingredient::SamePointer, 10}});
  arrayLoop(B, Rng.pick({1, 1, 2}), [&] {
    recurrence(B, Rng.oneIn(8) ? Rng.pick({-1, 2, 3}) : 1);
    addLoopHint(*B.loop(), "llvm.loop.distribute.enable", B.getTrue());
  });
}

void buildInvariantLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::NoFork, 80},
             {Ingredient::Guard, 50},
             {Ingredient::NoAlias, 35},
             {Ingredient::SharedBase, 35},
             {Ingredient::TypeTags, 30},
             {Ingredient::Scopes, 15},
             {Ingredient::Dereferenceable, 25},
             // A guarded store leaves its loop only if the object is one that
             // may always be written.
             {Ingredient::Alloca, 30},
             {Ingredient::Writable, 25},
             {Ingredient::PointerInduction, 25}});
  arrayLoop(B, 2, [&] { invariantAccess(B); });
}

void buildFillLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::NoFork, 90},
             {Ingredient::NoAlias, 80},
             {Ingredient::PlainCopy, 100},
             {Ingredient::Scale, 6},
             {Ingredient::NegativeStride, 25},
             {Ingredient::LoopHints, 0}});
  arrayLoop(B, Rng.below(2), [&] {
    if (Rng.oneIn(2))
      return recurrence(B, Rng.pick({-2, -1, 1, 2}));
    Value *Ptr = freshAddress(B);
    if (B.wants(Ingredient::MemIntrinsic))
      access(B, Ptr, /*Write=*/true);
    else
      storeValue(B, Ptr, Constant::getNullValue(accessType(B)));
  });
}

} // namespace ptrfuzz::gen
