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
    auto LoadAll = [&](Value *Array, bool Needed) {
      SmallVector<Value *, 4> All;
      for (const unsigned I : seq(Needed && !Fills ? Fields : 0))
        All.push_back(load(B, Field(Array, I), Ty));
      return All;
    };
    const SmallVector<Value *, 4> First = LoadAll(Arrays[!InPlace], true);
    const SmallVector<Value *, 4> Second =
        LoadAll(Arrays[2], Odd == Oddity::Source);
    auto Make = [&](unsigned I) -> Value * {
      auto Differs = [&](Oddity How) { return I == OddField && Odd == How; };
      if (Fills)
        return Differs(Oddity::Flag) ? PoisonValue::get(Ty)
               : Differs(Oddity::Source)
                   ? data(B, Ty)
                   : integer(Ty, Differs(Oddity::Operand));
      Value *V = Differs(Oddity::Source)  ? Second[I]
                 : Differs(Oddity::Place) ? First[(I + 1) % Fields]
                                          : First[I];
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
    // What is left over makes a second record.
    if (Value *Unused = B.pickAvailable(isUnusedRead)) {
      Value *Rest = B.addParameter(B.PtrTy, "out");
      for (const unsigned I : seq(Fields))
        storeValue(B, Field(Rest, I),
                   Second.empty()  ? Unused
                   : I == OddField ? First[I]
                                   : Second[I]);
    }
  });
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
