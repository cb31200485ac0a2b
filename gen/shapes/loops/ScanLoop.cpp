// A loop that only the data ends: it looks for a zero, as `strlen` does.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Scans \p Text, and yields how far it came.
static Value *scan(Builder &B, Value *Text) {
  Random &Rng = B.Rng;
  Value *Outer = counterOf(B.loop());
  Type *Ty = B.wants(Ingredient::NarrowCounter) ? narrowType(B) : B.indexType();
  int64_t Stride = Rng.oneIn(6) ? Rng.pick({-1, 2}) : 1;
  // In bits, or in 32 bits, such a stride passes for a small one.
  if (B.wants(Ingredient::HugeStride))
    Stride += int64_t{1} << Rng.pick({8, 16, 29, 32});

  BasicBlock *Before = B.split("loop")->getParent();
  BasicBlock *Header = B.GetInsertBlock();
  Instruction *End = B.split("exit");
  BasicBlock *Exit = B.GetInsertBlock();
  Value *Reached = B.at(End, [&]() -> Value * {
    PHINode *Counter = B.CreatePHI(Ty, 2, "iv");
    Value *Index =
        resize(B, Outer && Rng.oneIn(3) ? Outer : Counter, B.indexType());
    if (Stride != 1)
      Index = B.CreateMul(Index, integer(B.indexType(), Stride), "idx");
    Value *Ptr = withFlags(B, B.CreateGEP(B.ElementTy, Text, Index, "p"));
    Value *Letter = load(B, Ptr, B.ElementTy);
    if (Rng.oneIn(8))
      access(B, address(B), /*Write=*/true);
    Value *Next = withFlags(B, B.CreateAdd(Counter, integer(Ty, 1), "iv.next"));
    B.CreateCondBr(
        B.CreateICmpNE(Letter, integer(B.ElementTy, Rng.oneIn(8)), "more"),
        Header, Exit);
    Counter->addIncoming(integer(Ty, Rng.oneIn(4)), Before);
    Counter->addIncoming(Next, Header);
    return Rng.pick<Value *>({Counter, Counter, Next, Ptr});
  });
  End->eraseFromParent();
  B.edgesChanged();
  return Reached;
}

void buildScanLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::OuterLoop, 35},
             {Ingredient::HugeStride, 40},
             {Ingredient::ConstantTripCount, 60},
             {Ingredient::LoopHints, 0},
             {Ingredient::Unaligned, 100}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 8, 8, 16}));
  Value *Text = B.addParameter(B.PtrTy, "text");
  auto Body = [&] {
    // This makes sure of an end, and may move it between two scans.
    Value *End =
        element(B, Text, B.loop() ? index(B) : B.getInt32(Rng.below(4)));
    storeValue(B, End, integer(B.ElementTy, 0));
    output(B, scan(B, Text));
    if (Rng.oneIn(2))
      store(B, End, B.ElementTy);
  };
  if (B.wants(Ingredient::OuterLoop))
    countedLoop(B, Body, "outer.");
  else
    Body();
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
