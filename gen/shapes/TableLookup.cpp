// A load from a constant table at an unknown index. If the table is regular, or
// the value is only compared, a pass may compute the result from the index.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Few values, often in runs or in turn.
static Constant *tableOf(Builder &B, Type *Ty, unsigned &Position,
                         unsigned Period) {
  if (Ty->isIntegerTy()) {
    const unsigned N = Position++;
    return integer(Ty, Period && !B.Rng.oneIn(12) ? N % Period
                                                  : B.Rng.between(-1, 2));
  }
  SmallVector<Constant *> Parts(Ty->isArrayTy() ? Ty->getArrayNumElements()
                                                : Ty->getStructNumElements());
  for (auto [Index, Part] : enumerate(Parts))
    Part = tableOf(B, GetElementPtrInst::getTypeAtIndex(Ty, Index), Position,
                   Period);
  return Ty->isArrayTy() ? ConstantArray::get(cast<ArrayType>(Ty), Parts)
                         : ConstantStruct::get(cast<StructType>(Ty), Parts);
}

/// It may be narrower or wider than an address, which a GEP then mends.
static Value *tableIndex(Builder &B) {
  if (B.Rng.oneIn(2))
    return index(B);
  Value *Unknown =
      B.parameter(B.getIntNTy(B.Rng.pick({1, 2, 8, 32, 64, 64, 128})), "k");
  return Unknown->getType()->getIntegerBitWidth() < 8 ? Unknown
                                                      : arithmetic(B, Unknown);
}

static Value *entryOf(Builder &B, GlobalVariable &Table) {
  Type *Row = Table.getValueType()->getArrayElementType();
  Value *Start = &Table;
  if (B.Rng.oneIn(6))
    Start = plusBytes(B, Start, smallConstant(B, B.indexType()), "from");
  SmallVector<Value *> Indices = {tableIndex(B)};
  Type *Stride = Row;
  if (B.Rng.oneIn(4))
    Stride = ArrayType::get(B.getInt8Ty(), B.Rng.pick({1, 2, 3, 4, 6, 8, 12}));
  else if (Row->isAggregateType())
    Indices.push_back(Row->isArrayTy() && B.Rng.oneIn(2)
                          ? tableIndex(B)
                          : B.getInt32(B.Rng.below(2)));
  if (Stride == Row && B.Rng.oneIn(2)) {
    Stride = Table.getValueType();
    Indices.insert(Indices.begin(), integer(B.indexType(), 0));
  }
  Value *Entry = withFlags(B, B.CreateGEP(Stride, Start, Indices, "p"));
  return B.Rng.oneIn(6) ? plusBytes(B, Entry, smallConstant(B, B.indexType()))
                        : Entry;
}

void buildTableLookup(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NoFlags, 45},
             {Ingredient::Gather, 0},
             {Ingredient::Unaligned, 50}});
  B.ElementTy = B.getIntNTy(Rng.pick({8, 16, 32, 32, 64}));
  Type *Row = Rng.pick<Type *>({B.ElementTy, B.ElementTy,
                                ArrayType::get(B.ElementTy, 3),
                                StructType::get(B.ElementTy, B.ElementTy)});
  unsigned Position = 0;
  Type *Whole = ArrayType::get(Row, Rng.pick({2, 3, 4, 5, 8, 40}));
  Constant *Content =
      tableOf(B, Whole, Position, Rng.pick({0, 0, 1, 2, 3, 1000}));
  auto *Table = new GlobalVariable(
      M, Whole, /*isConstant=*/true, GlobalValue::InternalLinkage, Content,
      "table", nullptr, GlobalValue::NotThreadLocal,
      B.PtrTy->getAddressSpace());
  Table->setAlignment(Align(Rng.pick({8, 16})));

  Value *Entry = entryOf(B, *Table);
  Value *V =
      load(B, Entry,
           Rng.oneIn(4) ? B.getIntNTy(Rng.pick({8, 16, 32})) : B.ElementTy);
  if (Rng.oneIn(6))
    V = B.CreateAnd(V, Rng.between(1, 3), "masked");
  if (!Rng.oneIn(4))
    V = B.CreateZExt(compare(B, V, integer(V->getType(), Rng.between(-1, 2))),
                     B.getInt8Ty(), "flag");
  output(B, V);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
