// An access under a condition, near the edge of what is known to be there. A
// pass may run it always, or load both arms of a select, only inside that edge.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// An address that a promise or an earlier access covers, or nearly does.
static Value *knownPlace(Builder &B, bool Write) {
  if (Write || B.Rng.oneIn(5)) {
    Value *Ptr = freshAddress(B);
    access(B, Ptr, !B.Rng.oneIn(4));
    return Ptr;
  }
  const uint64_t Size = B.layout().getTypeAllocSize(B.ElementTy);
  const uint64_t Count = B.Rng.pick({1, 2, 4});
  const uint64_t Missing = Size > 1 && B.Rng.oneIn(6);
  Argument *Ptr = B.addParameter(B.PtrTy, "known");
  B.addAttribute(Ptr, Attribute::getWithDereferenceableBytes(
                          B.getContext(), (Count * Size) - Missing));
  B.addAttribute(Ptr, Attribute::getWithAlignment(
                          B.getContext(), Align(B.Rng.pick({4, 16, 16}))));
  if (B.Rng.oneIn(2))
    return Ptr;
  return element(B, Ptr, integer(B.indexType(), B.Rng.below(Count + 1)));
}

void buildGuardedAccess(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::LoadFacts, 65},
             {Ingredient::PointerType, 35},
             {Ingredient::MixedWidths, 15},
             {Ingredient::Dereferenceable, 0},
             {Ingredient::Align, 0},
             {Ingredient::MemIntrinsic, 0},
             {Ingredient::Masked, 0}});
  const bool Write = Rng.oneIn(4);
  Value *Place = knownPlace(B, Write);
  if (Rng.oneIn(3))
    extras(B);
  guard(B, condition(B), [&] {
    if (Write) {
      access(B, Place, /*Write=*/true);
      return;
    }
    Value *V = load(B, Place, accessType(B));
    if (V->getType() == B.PtrTy)
      load(B, V, B.getInt32Ty());
  });
  if (Rng.oneIn(2)) {
    Value *Other = knownPlace(B, /*Write=*/false);
    Value *Either = fork(B, [&](unsigned N) { return N == 0 ? Place : Other; });
    load(B, Either, B.ElementTy);
  }
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
