// Pointers into AMDGPU's global and local memory, which are cast to generic
// ones and then moved, merged, masked, compared and accessed.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace ptrfuzz::gen {

static Value *specific(Builder &B, unsigned Space) {
  return B.CreateAddrSpaceCast(B.parameter(B.getPtrTy(Space), "a"), B.PtrTy,
                               "flat");
}

void buildFlatPointers(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NoFlags, 0},
             {Ingredient::MixedFlags, 0},
             {Ingredient::BareGEPs, 0},
             {Ingredient::Alloca, 0},
             {Ingredient::Heap, 0},
             {Ingredient::PointerCompare, 0},
             {Ingredient::PointerType, 0},
             {Ingredient::HeaderPhi, 0}});
  retarget(B, "amdgcn-amd-amdhsa");
  const unsigned Space =
      Rng.pick({AMDGPUAS::GLOBAL_ADDRESS, AMDGPUAS::LOCAL_ADDRESS});
  Value *Ptr = specific(B, Space);
  for (int64_t Left = Rng.between(1, 3); Left > 0; --Left) {
    if (Rng.oneIn(4)) {
      Ptr = B.CreateIntrinsic(
          Intrinsic::ptrmask, {B.PtrTy, B.indexType()},
          {Ptr, integer(B.indexType(), -Rng.pick({2, 8, 64}))}, {}, "masked");
    } else if (Rng.oneIn(3)) {
      Value *Other =
          Rng.oneIn(3)
              ? Constant::getNullValue(B.PtrTy)
              : specific(B, Rng.oneIn(6) ? AMDGPUAS::GLOBAL_ADDRESS : Space);
      Ptr = fork(B, [&](unsigned N) { return N ? Other : Ptr; });
    } else {
      Ptr = element(B, Ptr,
                    Rng.oneIn(2) ? index(B) : smallConstant(B, B.indexType()));
    }
  }
  auto Use = [&] {
    access(B, Ptr, /*Write=*/false);
    if (Rng.oneIn(2))
      access(B, neighbour(B, Ptr), /*Write=*/true);
  };
  if (Rng.oneIn(2)) {
    Value *Other =
        Rng.oneIn(3) ? specific(B, Space) : Constant::getNullValue(B.PtrTy);
    output(B, B.CreateZExt(B.CreateICmpEQ(Ptr, Other, "same"), B.getInt8Ty(),
                           "bit"));
    guard(B, condition(B), Use);
  } else {
    Use();
  }
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
