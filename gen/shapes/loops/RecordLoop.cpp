// A loop over an array of records that treats all fields alike, or all but one.
// A pass that joins the fields into one access has to notice the odd one.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {
namespace {

/// How one field differs from the others.
enum class Oddity : uint8_t { None, Source, Place, Operand, Flag, Type };

} // namespace

void buildRecordLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::LoopHints, 0},
             {Ingredient::NoAlias, 100},
             {Ingredient::DataExit, 0},
             {Ingredient::Unaligned, 100}});
  if (Rng.oneIn(4))
    chooseVectorTarget(B);
  B.Weights.setRate(Ingredient::NoAlias, 90);
  // A record often fills a vector register.
  const unsigned Fields = Rng.pick({2, 2, 2, 3, 4, 4});
  Type *Ty = B.ElementTy = B.getIntNTy(
      Rng.oneIn(2) && Fields != 3 ? 128 / Fields : Rng.pick({8, 32, 64}));
  const std::array<Value *, 3> Arrays = {B.addParameter(B.PtrTy, "to"),
                                         B.addParameter(B.PtrTy, "a"),
                                         B.addParameter(B.PtrTy, "b")};
  const bool Fills = Rng.oneIn(3);
  const bool InPlace = Rng.oneIn(4);
  const bool Computes = Rng.oneIn(2);
  const auto Opcode =
      Rng.pick({Instruction::Add, Instruction::Shl, Instruction::SDiv});
  const auto Odd = Rng.pick({Oddity::None, Oddity::Source, Oddity::Place,
                             Oddity::Operand, Oddity::Flag, Oddity::Type});
  const unsigned OddField = Rng.below(Fields);
  countedLoop(B, [&] {
    Value *Index = resize(B, counterOf(B.loop()), B.indexType());
    auto Field = [&](Value *Array, unsigned I) {
      return B.CreateInBoundsGEP(ArrayType::get(Ty, Fields), Array,
                                 {Index, B.getInt32(I)}, "p");
    };
    auto Make = [&](unsigned I) -> Value * {
      auto Differs = [&](Oddity How) { return I == OddField && Odd == How; };
      if (Fills)
        return Differs(Oddity::Flag) ? PoisonValue::get(Ty)
               : Differs(Oddity::Source)
                   ? data(B, Ty)
                   : integer(Ty, Differs(Oddity::Operand));
      Value *From = Arrays[!InPlace];
      Value *V = load(B, Field(From, I), Ty);
      // The usual load stays, so that its group has no gap.
      if (Differs(Oddity::Source)) {
        V = nullptr;
        for (const unsigned J : seq(Fields))
          if (Value *Other = load(B, Field(Arrays[2], J), Ty); J == I)
            V = Other;
      } else if (Differs(Oddity::Place)) {
        V = load(B, Field(From, (I + 1) % Fields), Ty);
      }
      if (!Computes)
        return V;
      V = B.CreateBinOp(Opcode, V, integer(Ty, 4 + Differs(Oddity::Operand)),
                        "w");
      if (auto *Exact = dyn_cast<PossiblyExactOperator>(V))
        cast<Instruction>(Exact)->setIsExact(Differs(Oddity::Flag));
      else
        cast<Instruction>(V)->setHasNoSignedWrap(Differs(Oddity::Flag));
      return V;
    };
    SmallVector<Value *, 4> Values;
    for (const unsigned I : seq(Fields))
      Values.push_back(Make(I));
    for (auto [I, V] : enumerate(Values)) {
      // A narrower store may change a field that has been read.
      if (I == OddField && Odd == Oddity::Type) {
        store(B, Field(Arrays[Rng.below(2)], I), Ty);
        B.split("next");
        V = convert(B, V, B.getIntNTy(Rng.pick({8, 24})));
      }
      storeValue(B, Field(Arrays[0], I), V);
    }
    addLoopHint(*B.loop(), "llvm.loop.vectorize.width",
                B.getInt32(Fields == 3 ? 2 : Fields));
    addLoopHint(*B.loop(), "llvm.loop.interleave.count",
                B.getInt32(Rng.pick({1, 1, 2})));
    // Loads that nothing else uses must not keep the loop from being widened.
    Value *Sum = nullptr;
    while (Value *Unused = B.pickAvailable(isUnusedRead))
      Sum = B.CreateXor(Unused, Sum ? Sum : integer(Ty, 1), "w");
    if (Sum)
      storeValue(B, element(B, B.addParameter(B.PtrTy, "out"), Index), Sum);
  });
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
