// Two loops over the same arrays, one inside the other or one after the other.
// Whether their iterations may be reordered turns on the dependences between
// subscripts.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *subscript(Builder &B, Value *Counter) {
  // One that may be negative cannot be told from the end of the row before.
  if (B.Rng.oneIn(4))
    Counter = arithmetic(B, Counter);
  else if (B.Rng.oneIn(3))
    Counter = withFlags(
        B,
        B.CreateAdd(Counter, integer(Counter->getType(), B.Rng.between(1, 2)),
                    "idx"));
  return resize(B, Counter, B.indexType());
}

static Value *matrixElement(Builder &B, Value *Base, Type *RowTy,
                            bool Transposed) {
  Value *Column = counterOf(B.loop());
  Value *Row = counterOf(B.loop()->getParentLoop());
  if (Transposed != B.Rng.oneIn(8))
    std::swap(Row, Column);
  if (B.Rng.oneIn(8))
    Row = B.Rng.oneIn(2) ? Column : uniformIndex(B, B.indexType());
  Row = subscript(B, Row);
  Column = subscript(B, Column);
  if (B.Rng.oneIn(2))
    return element(B, withFlags(B, B.CreateGEP(RowTy, Base, Row, "p")), Column);
  return withFlags(B, B.CreateGEP(RowTy, Base, {Row, Column}, "p"));
}

/// \p Emit gets the arrays, which are few and are mostly told apart.
static void overArrays(Module &M, Random &Rng, const Favourites &Liked,
                       function_ref<void(Builder &, ArrayRef<Value *>)> Emit) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::ConstantTripCount, 90},
             {Ingredient::TopTest, 0},
             {Ingredient::OffsetStart, 4},
             {Ingredient::NoFlags, 5},
             {Ingredient::MixedFlags, 8},
             {Ingredient::ConstantOffset, 60},
             {Ingredient::Scale, 15},
             {Ingredient::SymbolicOffset, 10},
             {Ingredient::LoopHints, 0},
             {Ingredient::EntryGuard, 0},
             {Ingredient::DataExit, 2},
             {Ingredient::OuterExit, 2},
             {Ingredient::SharedBase, 0}});
  B.Weights.setRate(Ingredient::NoAlias, 90);
  SmallVector<Value *> Arrays{base(B)};
  if (Rng.oneIn(2))
    Arrays.push_back(base(B));
  Emit(B, Arrays);
  readBackLocals(B);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

/// Ends with a write, into which the reads flow.
static void updates(Builder &B, function_ref<Value *()> Address) {
  for (int64_t Left = B.Rng.pick({1, 1, 1, 2, 2, 3}); Left > 0; --Left) {
    Value *Ptr = Address();
    access(B, Ptr, Left == 1 || B.Rng.oneIn(4));
  }
  if (B.Rng.oneIn(4))
    extras(B);
}

void buildMatrixLoop(Module &M, Random &Rng, const Favourites &Liked) {
  overArrays(M, Rng, Liked, [&](Builder &B, ArrayRef<Value *> Arrays) {
    Type *RowTy = ArrayType::get(B.ElementTy, Rng.pick({4, 16, 20, 20, 100}));
    // Only then is there something to gain.
    const bool Transposed = !Rng.oneIn(10);
    auto Address = [&] {
      return matrixElement(B, Rng.pick(Arrays), RowTy, Transposed);
    };
    countedLoop(
        B, [&] { countedLoop(B, [&] { updates(B, Address); }); }, "outer.");
  });
}

void buildFlatMatrix(Module &M, Random &Rng, const Favourites &Liked) {
  overArrays(M, Rng, Liked, [&](Builder &B, ArrayRef<Value *> Arrays) {
    Type *Ty = B.indexType();
    B.Bound = Rng.oneIn(3) ? static_cast<Value *>(B.addParameter(Ty, "n"))
                           : integer(Ty, Rng.between(2, 5));
    auto Rows = [&] {
      Value *Start = resize(B, counterOf(B.loop()), Ty);
      Start = withFlags(B, B.CreateMul(Start, B.Bound, "idx"));
      auto Address = [&] {
        Value *Array = Rng.pick(Arrays);
        Value *Column = resize(B, counterOf(B.loop()), Ty);
        if (Rng.oneIn(2))
          return element(B, element(B, Array, Start), Column);
        return element(B, Array,
                       withFlags(B, B.CreateAdd(Start, Column, "idx")));
      };
      // This runs once for each row, and the inner loop may write what it
      // reads.
      if (Rng.oneIn(3)) {
        Value *Array = Rng.pick(Arrays);
        access(B, Array, Rng.oneIn(4));
      }
      countedLoop(B, [&] { updates(B, Address); });
    };
    B.Weights.setRate(Ingredient::Dereferenceable, 50);
    B.Weights.setRate(Ingredient::ByteOffset, Rng.oneIn(4) ? 40 : 0);
    countedLoop(B, Rows, "outer.");
  });
}

void buildAdjacentLoops(Module &M, Random &Rng, const Favourites &Liked) {
  overArrays(M, Rng, Liked, [&](Builder &B, ArrayRef<Value *> Arrays) {
    auto Address = [&] {
      Value *Base = Rng.pick(Arrays);
      if (B.wants(Ingredient::InvariantAddress))
        return Base;
      return element(B, Base, subscript(B, counterOf(B.loop())));
    };
    twinLoops(
        B, [&] { updates(B, Address); },
        [&] {
          if (Rng.oneIn(6))
            access(B, address(B), Rng.oneIn(2));
        });
  });
}

} // namespace ptrfuzz::gen
