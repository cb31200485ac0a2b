// A value that is loaded or stored piece by piece, or a piece of one that is
// accessed whole. A pass may join the pieces, or narrow the whole.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// What the joined or narrowed access may have to cross.
static void between(Builder &B) {
  if (B.Rng.oneIn(4))
    access(B, address(B), !B.Rng.oneIn(4));
  else if (B.Rng.oneIn(4))
    extras(B);
}

/// The pieces of an integer, in the order of the target or the other one.
static void integerPieces(Builder &B, Value *Start, bool Write) {
  const unsigned Bits = B.ElementTy->getIntegerBitWidth();
  const unsigned Count = B.Rng.pick({2, 2, 4});
  Type *Whole = B.getIntNTy(Bits * Count);
  const bool Swapped = B.layout().isBigEndian() != B.Rng.oneIn(8);
  const bool Backwards = B.Rng.oneIn(4);
  Value *V = Write ? B.addParameter(Whole, "x") : nullptr;
  for (const unsigned Turn : seq(Count)) {
    const unsigned N = Backwards ? Count - 1 - Turn : Turn;
    const uint64_t Shift = uint64_t{Bits} * (Swapped ? Count - 1 - N : N);
    Value *Ptr = N ? element(B, Start, integer(B.indexType(), N)) : Start;
    if (Turn)
      between(B);
    if (Write) {
      Value *Part = Shift ? B.CreateLShr(V, Shift, "high") : V;
      storeValue(B, Ptr, B.CreateTrunc(Part, B.ElementTy, "piece"));
      continue;
    }
    Value *Part = B.CreateZExt(load(B, Ptr, B.ElementTy), Whole, "piece");
    Part = Shift ? B.CreateShl(Part, Shift, "high") : Part;
    V = V ? B.CreateOr(V, Part, "whole") : Part;
  }
  if (!Write)
    output(B, V);
}

static Value *lane(Builder &B, unsigned Lanes) {
  if (!B.Rng.oneIn(3))
    return B.getInt64(B.Rng.below(Lanes));
  Value *Unknown = B.parameter(B.getInt64Ty(), "k");
  if (B.Rng.oneIn(2))
    Unknown = B.CreateFreeze(Unknown, "fixed");
  return B.CreateAnd(Unknown, Lanes - 1, "idx");
}

/// Loads a vector, to read or to replace one lane.
static void vectorPiece(Builder &B, Value *Start, bool Write) {
  const unsigned Lanes = B.Rng.pick({2, 4, 4});
  Value *Index = lane(B, Lanes);
  Value *Whole = load(B, Start, FixedVectorType::get(B.ElementTy, Lanes));
  Value *Part = Write ? B.addParameter(B.ElementTy, "x") : nullptr;
  if (Write)
    Whole = B.CreateInsertElement(Whole, Part, Index, "vec");
  between(B);
  if (Write)
    storeValue(B, Start, Whole);
  else
    output(B, B.CreateExtractElement(Whole, Index, "lane"));
}

void buildPieces(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::ByteOffset, 3},
             {Ingredient::AggregateIndex, 0},
             {Ingredient::MixedWidths, 5},
             {Ingredient::Unaligned, 70},
             {Ingredient::NoAlias, 60},
             {Ingredient::Alloca, 10}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 8, 16, 32}));
  Value *Start = freshAddress(B);
  (Rng.oneIn(2) ? integerPieces : vectorPiece)(B, Start, Rng.oneIn(2));
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
