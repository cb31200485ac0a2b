#include "gen/Cut.h"
#include "gen/Repair.h"
#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;
using namespace ptrfuzz::gen;

namespace ptrfuzz {

/// Leaves room for forks.
static constexpr unsigned MaxPieceSize = MaxProgramSize * 3 / 4;

static bool isWorthCutting(ArrayRef<BasicBlock *> Blocks) {
  unsigned Size = 0;
  unsigned Loads = 0;
  unsigned Stores = 0;
  for (const BasicBlock *Block : Blocks) {
    Size += Block->size();
    Loads += count_if(*Block, IsaPred<LoadInst>);
    Stores += count_if(*Block, IsaPred<StoreInst>);
  }
  return Size <= MaxPieceSize && Stores > 0 && Loads + Stores > 1;
}

static void cutLoop(Function &F, const Loop &L,
                    function_ref<void(const Function &)> Use) {
  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(&F, Copies);
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : L.blocks())
    Blocks.push_back(cast<BasicBlock>(Copies[Block]));
  Function *Piece = CodeExtractor(Blocks).extractCodeRegion(
      CodeExtractorAnalysisCache(*Copy));
  Copy->eraseFromParent();
  if (!Piece)
    return;
  Use(*Piece);
  Piece->eraseFromParent();
}

void forEachPiece(Module &M, function_ref<void(const Function &)> Use) {
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration())
      continue;
    if (isWorthCutting(to_vector(make_pointer_range(*F))))
      Use(*F);
    DominatorTree Dominators(*F);
    LoopInfo Loops(Dominators);
    for (const Loop *L : Loops.getLoopsInPreorder())
      if (isWorthCutting(L->getBlocks()))
        cutLoop(*F, *L, Use);
  }
}

static void passGlobals(Builder &B) {
  for (GlobalVariable &G : B.module().globals()) {
    // One that stays is an object that the arguments may point into.
    if (G.getType() != B.PtrTy || B.Rng.oneIn(8))
      continue;
    convertUsersOfConstantsToInstructions(&G, &B.function());
    G.replaceUsesWithIf(B.addParameter(B.PtrTy, G.getName()),
                        [](Use &U) { return isa<Instruction>(U.getUser()); });
  }
}

static void passBounds(Builder &B) {
  LoopInfo Loops(B.dominators());
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    ICmpInst *Test = L->getLatchCmpInst();
    if (Test && isa<ConstantInt>(Test->getOperand(1)) && !B.Rng.oneIn(3))
      Test->setOperand(1, B.addParameter(Test->getOperand(1)->getType(), "n"));
  }
}

bool openUp(Function &Piece, Random &Rng) {
  Piece.setName("f");
  Piece.setLinkage(GlobalValue::ExternalLinkage);
  Piece.setAttributes({});
  Builder B(Piece, Rng);
  passGlobals(B);
  passBounds(B);
  for (int64_t Forks = Rng.between(0, 2); Forks > 0; --Forks)
    if (Rng.oneIn(2) || !forkIndex(B))
      forkPointer(B);
  Function &F = B.finish();
  return F.getInstructionCount() <= MaxProgramSize &&
         !verifyModule(*F.getParent()) && repair(F) != Health::Hopeless;
}

} // namespace ptrfuzz
