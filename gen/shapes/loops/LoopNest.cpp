// A nest of loops with affine subscripts. Subscripts that are drawn blindly
// seldom meet, and an analysis that says so is right. So most are given the
// constant with which they meet in some early iteration.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include <map>

using namespace llvm;

namespace ptrfuzz::gen {

namespace {
enum class Scale : uint8_t {
  Small,
  /// A product of two coefficients wraps, but no subscript does.
  Large,
  /// Subscripts wrap, or span more than half of their type.
  Huge,
};

struct Nest {
  Value *address(Value *&Inside);
  void statement(bool Write);
  void loops(unsigned Depth);

  APInt coefficient(size_t Dimension, size_t Level);
  Value *subscript(size_t Dimension, ArrayRef<Value *> Counters);
  Value *scaled(Value *Counter, Value *Factor);
  Value *unknownStride();

  Builder &B;
  Scale Size;
  bool Symbolic;
  /// What subscripts are computed in.
  IntegerType *Ty;
  Value *Base;
  /// Of each dimension but the first, from the outermost.
  SmallVector<Value *, 2> Extents;
  bool Flattened;
  bool OwnCounters;
  /// By dimension and level, for later accesses to repeat or to negate.
  std::map<std::pair<size_t, size_t>, APInt> Earlier;
};
} // namespace

APInt Nest::coefficient(size_t Dimension, size_t Level) {
  Random &Rng = B.Rng;
  APInt Fresh = integer(Ty, Rng.pick({0, 1, 1, 1, 1, 2, 2, 3, 4, -1, -1, -2}))
                    ->getValue();
  if (!Extents.empty())
    Fresh = (Dimension == Level) != Rng.oneIn(5)
                ? Fresh
                : APInt::getZero(Ty->getBitWidth());
  if (Size == Scale::Huge && !Rng.oneIn(5))
    Fresh = extremeConstant(B, Ty)->getValue();
  else if (Size == Scale::Large && !Rng.oneIn(5))
    Fresh *= Rng.below(uint64_t{1} << ((Ty->getBitWidth() / 2) + 3)) + 1;
  const auto [Old, New] = Earlier.try_emplace({Dimension, Level}, Fresh);
  if (New || Rng.oneIn(2))
    return Fresh;
  return Rng.oneIn(3) ? -Old->second : Old->second;
}

Value *Nest::scaled(Value *Counter, Value *Factor) {
  Value *Product = B.CreateMul(Counter, Factor, "idx");
  return Size == Scale::Huge && !B.Rng.oneIn(4) ? Product
                                                : withFlags(B, Product);
}

Value *Nest::unknownStride() {
  Value *Stride = B.parameter(Ty, "stride");
  if (!B.Rng.oneIn(3))
    return Stride;
  return B.beforeLoop([&] { return B.CreateNSWNeg(Stride, "minus"); });
}

Value *Nest::subscript(size_t Dimension, ArrayRef<Value *> Counters) {
  Random &Rng = B.Rng;
  Value *Sum = nullptr;
  auto Add = [&](Value *Term) {
    Value *Next = Sum ? B.CreateAdd(Sum, Term, "idx") : Term;
    Sum = !Sum || (Size == Scale::Huge && !Rng.oneIn(4)) ? Next
                                                         : withFlags(B, Next);
  };
  // With this, the subscript is zero in some iteration.
  APInt Offset = APInt::getZero(Ty->getBitWidth());
  // The innermost term may be a counter of its own. Its flags then say that the
  // whole subscript does not wrap, which a product's flags do not.
  Value *OwnStep = nullptr;
  for (const auto [Level, Counter] : enumerate(Counters)) {
    const APInt Factor = coefficient(Dimension, Level);
    const bool Unknown = Symbolic && Rng.oneIn(2);
    if (!Unknown && Factor.isZero())
      continue;
    Value *Step = Unknown ? unknownStride() : B.getInt(Factor);
    if (!Unknown)
      Offset -= Factor * Rng.below(4);
    if (Counters.size() == 1 && OwnCounters)
      OwnStep = Step;
    else
      Add(!Unknown && Factor.isOne() ? Counter : scaled(Counter, Step));
  }
  if (OwnStep)
    return carry(B, B.getInt(Offset), "walk", [&](Value *Now) {
      return B.CreateAdd(Now, OwnStep, "walk.next", /*HasNUW=*/false,
                         /*HasNSW=*/!Rng.oneIn(8));
    });
  if (Symbolic && Rng.oneIn(2)) {
    Value *Unknown = B.parameter(Ty, Rng.pick({"k", "n"}));
    Add(Rng.oneIn(3) ? scaled(Unknown, smallConstant(B, Ty)) : Unknown);
  }
  // An index that may be negative cannot be told from the end of the row
  // before.
  if (Dimension > 0 || Rng.oneIn(6))
    Offset = Rng.pick({0, 0, 1, 2, 4});
  if (!Sum || !Offset.isZero())
    Add(B.getInt(Offset));
  return Sum;
}

/// Sets \p Inside to whether it is near the start of the array, if it may be
/// far.
Value *Nest::address(Value *&Inside) {
  SmallVector<Value *, 3> Counters;
  for (const Loop *L = B.loop(); L; L = L->getParentLoop())
    Counters.push_back(counterOf(L));
  std::ranges::reverse(Counters);
  for (Value *&Counter : Counters)
    Counter = resize(B, Counter, Ty);

  SmallVector<Value *, 3> Indices{subscript(0, Counters)};
  Type *RowTy = B.ElementTy;
  for (const auto [Outer, Extent] : enumerate(Extents)) {
    Value *Next = subscript(Outer + 1, Counters);
    if (Flattened)
      Indices[0] =
          withFlags(B, B.CreateAdd(scaled(Indices[0], Extent), Next, "idx"));
    else
      Indices.push_back(Next);
  }
  for (Value *Extent : reverse(Extents))
    if (!Flattened)
      RowTy = ArrayType::get(RowTy, cast<ConstantInt>(Extent)->getZExtValue());
  for (Value *&Index : Indices)
    Index = resize(B, Index, B.indexType());
  if (Size == Scale::Huge && Ty == B.indexType())
    Inside = B.CreateICmpULT(Indices[0], integer(Ty, 64), "inside");
  return withFlags(B, B.CreateGEP(RowTy, Base, Indices, "p"));
}

void Nest::statement(bool Write) {
  Value *Inside = nullptr;
  Value *Ptr = address(Inside);
  auto Emit = [&] {
    if (Write)
      store(B, Ptr, accessType(B));
    else
      load(B, Ptr, accessType(B));
  };
  if (!Inside && B.wants(Ingredient::Guard))
    Inside = condition(B);
  Inside ? guard(B, Inside, Emit) : Emit();
}

void Nest::loops(unsigned Depth) {
  auto Body = [&] {
    if (Depth > 1 && B.Rng.oneIn(8))
      statement(B.Rng.oneIn(2));
    if (Depth > 1)
      return loops(Depth - 1);
    if (!B.Rng.oneIn(6))
      statement(B.Rng.oneIn(3));
    statement(/*Write=*/true);
  };
  if (Depth == 1 && B.Rng.oneIn(6))
    return twinLoops(B, [&] { statement(!B.Rng.oneIn(3)); }, [] {});
  countedLoop(B, Body, Depth == 1 ? "" : Depth == 2 ? "outer." : "top.");
}

void buildLoopNest(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::AffineLoops,
            {{Ingredient::ConstantTripCount, 70},
             {Ingredient::CountDown, 8},
             {Ingredient::WideStep, 6},
             {Ingredient::NarrowCounter, 8},
             {Ingredient::TopTest, 4},
             {Ingredient::LoopHints, 0},
             {Ingredient::DataExit, 2},
             {Ingredient::OuterExit, 2},
             {Ingredient::HugeTripCount, 2},
             {Ingredient::MixedWidths, 4},
             {Ingredient::NoFlags, 15},
             {Ingredient::Scopes, 12},
             {Ingredient::Alloca, 0},
             {Ingredient::Global, 0},
             {Ingredient::Heap, 0},
             {Ingredient::ConstantTable, 0},
             {Ingredient::Pointer32, 15}});
  const Scale Size = Rng.pick(
      {Scale::Small, Scale::Small, Scale::Small, Scale::Large, Scale::Huge});
  if (Size != Scale::Small && !Rng.oneIn(4))
    B.ElementTy = B.getInt8Ty();
  const unsigned Depth = Size == Scale::Small ? Rng.pick({1, 1, 2, 2, 2, 2, 3})
                                              : Rng.pick({1, 1, 1, 2});
  Nest Made{B, Size};
  Made.Symbolic = Rng.oneIn(Size == Scale::Small ? 3 : 10);
  Made.Ty = Rng.oneIn(6) ? narrowType(B) : B.indexType();
  Made.Base = base(B);
  Made.Flattened = Rng.oneIn(2);
  Made.OwnCounters = Rng.oneIn(3);
  for (auto Left = Size == Scale::Small ? Rng.below(Depth + 1) : 0;
       Left > 0 && Made.Extents.size() < 2; --Left)
    Made.Extents.push_back(
        integer(Made.Ty, Rng.pick({2, 3, 4, 5, 8, 16, 100})));
  // The length of a row is then often the bound of the inner loop.
  if (Made.Flattened && Made.Symbolic && !Made.Extents.empty())
    Made.Extents.back() = B.addParameter(Made.Ty, "n");
  if (!Made.Extents.empty() && isa<Argument>(Made.Extents.back()))
    B.Bound = Made.Extents.back();
  Made.loops(Depth);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
