// The paths of a branch hold the same code but for a detail, which tempts a
// pass to hoist, sink, merge or speculate it.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Code without branches.
static void statements(Builder &B, Value *Place) {
  for (int Left = B.Rng.pick({1, 2, 2, 3}); Left > 0; --Left) {
    Value *Ptr = B.Rng.oneIn(2) ? Place : address(B);
    if (B.Rng.oneIn(5))
      Ptr = load(B, Ptr, B.PtrTy);
    if (B.Rng.oneIn(3))
      Ptr = element(B, Ptr, uniformIndex(B, B.indexType()));
    access(B, Ptr, Left == 1 ? !B.Rng.oneIn(4) : B.Rng.oneIn(4));
  }
}

static void changeDetail(Builder &B, Instruction &I) {
  auto *GEP = dyn_cast<GetElementPtrInst>(&I);
  if (GEP && GEP->getNumIndices() == 1 && B.Rng.oneIn(2)) {
    Type *Ty = B.getIntNTy(B.Rng.pick({8, 16, 32, 64}));
    GEP->setSourceElementType(Ty);
    GEP->setResultElementType(Ty);
  } else if (isa<StoreInst>(I) && B.Rng.oneIn(2)) {
    I.setOperand(0, B.at(&I, [&] { return data(B, getLoadStoreType(&I)); }));
  } else if (isAccess(I) && B.Rng.oneIn(2)) {
    tagType(I, B.Rng.below(3));
  } else if (isAccess(I)) {
    setLoadStoreAlignment(&I, Align(1));
  } else {
    withFlags(B, &I);
  }
}

/// Copies the code of \p Model to the cursor.
static void imitate(Builder &B, BasicBlock &Model) {
  ValueToValueMapTy Copies;
  for (Instruction &I : drop_end(Model)) {
    // The copies have to move across this.
    if (B.Rng.oneIn(16))
      access(B, address(B), B.Rng.oneIn(2));
    else if (B.Rng.oneIn(4) && B.wants(Ingredient::PureCall))
      opaqueCall(B, /*UseMemory=*/false);
    Instruction *Copy = B.Insert(I.clone(), I.hasName() ? "twin" : "");
    RemapInstruction(Copy, Copies,
                     RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    Copies[&I] = Copy;
    if (B.Rng.oneIn(5))
      changeDetail(B, *Copy);
  }
}

void buildTwinPaths(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::Dereferenceable, 45},
             {Ingredient::Align, 40},
             {Ingredient::LoadFacts, 40},
             {Ingredient::PointerType, 15}});
  Value *Place = freshAddress(B);
  if (Rng.oneIn(3))
    access(B, Place, Rng.oneIn(2));
  SmallVector<Instruction *> Ends = branch(B);
  if (Ends.back()->getNumSuccessors() > 1 && !Rng.oneIn(4)) {
    Ends.back() = SplitEdge(Ends.back()->getParent(), B.GetInsertBlock(),
                            nullptr, nullptr, nullptr, "else")
                      ->getTerminator();
    B.edgesChanged();
  }
  B.at(Ends.front(), [&] { statements(B, Place); });
  for (Instruction *End : drop_begin(Ends))
    if (End->getNumSuccessors() == 1)
      B.at(End, [&] { imitate(B, *Ends.front()->getParent()); });
  if (Rng.oneIn(2))
    load(B, Place, accessType(B));
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
