// Two loops over the same arrays, one inside the other or one after the other.
// Whether their iterations may be reordered turns on the dependences between
// subscripts.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *subscript(Builder &B, Value *Counter) {
  return resize(B, arithmetic(B, Counter), B.indexType());
}

static Value *matrixElement(Builder &B, Value *Base, Type *RowTy) {
  Value *Column = counterOf(B.loop());
  Value *Row = counterOf(B.loop()->getParentLoop());
  if (B.Rng.oneIn(2))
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
static void overArrays(Module &M, Random &Rng,
                       function_ref<void(Builder &, ArrayRef<Value *>)> Emit) {
  Builder B(M, Rng, Focus::AffineLoops,
            {{Ingredient::NoAlias, 95},
             {Ingredient::ConstantTripCount, 50},
             {Ingredient::ConstantOffset, 80},
             {Ingredient::Scale, 15},
             {Ingredient::SymbolicOffset, 10},
             {Ingredient::LoopHints, 0},
             {Ingredient::EntryGuard, 0},
             {Ingredient::DataExit, 2},
             {Ingredient::OuterExit, 2},
             {Ingredient::SharedBase, 0}});
  SmallVector<Value *> Arrays{base(B)};
  if (Rng.oneIn(2))
    Arrays.push_back(base(B));
  Emit(B, Arrays);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

/// Ends with a write, into which the reads flow.
static void updates(Builder &B, function_ref<Value *()> Address) {
  for (int64_t Left = B.Rng.pick({1, 1, 2, 2, 3}); Left > 0; --Left) {
    Value *Ptr = Address();
    access(B, Ptr, Left == 1 || B.Rng.oneIn(4));
  }
  if (B.Rng.oneIn(4))
    extras(B);
}

void buildMatrixLoop(Module &M, Random &Rng) {
  overArrays(M, Rng, [&](Builder &B, ArrayRef<Value *> Arrays) {
    Type *RowTy = ArrayType::get(B.ElementTy, Rng.pick({2, 3, 4, 8, 16, 100}));
    auto Address = [&] { return matrixElement(B, Rng.pick(Arrays), RowTy); };
    countedLoop(
        B, [&] { countedLoop(B, [&] { updates(B, Address); }); }, "outer.");
  });
}

void buildAdjacentLoops(Module &M, Random &Rng) {
  overArrays(M, Rng, [&](Builder &B, ArrayRef<Value *> Arrays) {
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
