#include "gen/parts/Builder.h"
#include "gen/Rebuild.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Past this many parameters, old ones are used again.
constexpr size_t ManyParameters = 10;

Builder::Builder(Module &M, Random &Rng, const Favourites &Liked, Focus Aim,
                 ArrayRef<Bias> Biases)
    : IRBuilder(M.getContext()), Rng(Rng), Weights(Aim, Rng, Biases, Liked) {
  F = Function::Create(FunctionType::get(getVoidTy(), false),
                       Function::ExternalLinkage, "f", M);
  SetInsertPoint(BasicBlock::Create(Context, "entry", F));
  moveTo(CreateRetVoid());
  chooseTarget(*this);
  ElementTy = anyType(*this);
}

Builder::Builder(Function &F, Random &Rng)
    : IRBuilder(F.getContext()), Rng(Rng), Weights(Focus::Redundancy, Rng),
      F(&F) {
  for (Argument &A : F.args()) {
    Parameters.push_back(&A);
    Attributes.push_back(F.getAttributes().getParamAttrs(A.getArgNo()));
  }
  moveTo(F.getEntryBlock().getTerminator());
  PtrTy = getPtrTy();
  ElementTy = getInt32Ty();
  // New parts should resemble the old, or they would seldom interact.
  Instruction *Sample = pickInstruction(isAccess);
  if (!Sample)
    return;
  PtrTy = cast<PointerType>(getLoadStorePointerOperand(Sample)->getType());
  ElementTy = getLoadStoreType(Sample);
  moveTo(Sample);
  if (loop() && !Rng.oneIn(4))
    Weights = Policy(Focus::Loops, Rng);
}

IntegerType *Builder::indexType() const {
  return layout().getIndexType(Context, PtrTy->getAddressSpace());
}

void Builder::moveAnywhere() {
  const SaveAndRestore Everywhere(Nearby, {});
  moveTo(pickInstruction(canInsertBefore));
}

Instruction *Builder::split(const Twine &Name) {
  Instruction *First = cursor();
  BasicBlock *Head = First->getParent();
  Head->splitBasicBlock(First, Name);
  moveTo(First);
  edgesChanged();
  return Head->getTerminator();
}

const DominatorTree &Builder::dominators() {
  if (!Analysed) {
    Dominators.recalculate(*F);
    Loops.releaseMemory();
    Loops.analyze(Dominators);
    Analysed = true;
  }
  return Dominators;
}

Loop *Builder::loop() {
  dominators();
  return Loops.getLoopFor(GetInsertBlock());
}

Instruction *Builder::loopEntry() {
  const Loop *L = loop();
  if (!L)
    return cursor();
  return Dominators[L->getHeader()]->getIDom()->getBlock()->getTerminator();
}

bool Builder::isAvailable(Value *V) {
  return dominators().dominates(V, cursor());
}

Value *Builder::pickAvailable(ValueFilter Accept) {
  SmallVector<Value *, 32> Found;
  copy_if(Parameters, std::back_inserter(Found), Accept);
  for (const DomTreeNode *Node = dominators()[GetInsertBlock()]; Node;
       Node = Node->getIDom())
    for (Instruction &I : *Node->getBlock()) {
      if (&I == cursor() || I.isTerminator())
        break;
      if (Accept(&I))
        Found.push_back(&I);
    }
  return Found.empty() ? nullptr : Rng.pick(Found);
}

Instruction *Builder::pickInstruction(InstructionFilter Accept) {
  SmallVector<Instruction *, 32> Found;
  for (Instruction &I : instructions(*F))
    if (Accept(I))
      Found.push_back(&I);
  return pickNearby(Found, std::identity());
}

Argument *Builder::addParameter(Type *Ty, const Twine &Name) {
  Attributes.emplace_back();
  return Parameters.emplace_back(new Argument(Ty, Name));
}

Argument *Builder::parameter(Type *Ty, StringRef Name) {
  const bool Crowded = Parameters.size() >= ManyParameters;
  SmallVector<Argument *> Found;
  for (Argument *A : Parameters)
    if (A->getType() == Ty && (Crowded || A->getName().starts_with(Name)))
      Found.push_back(A);
  if (Found.empty() || (!Crowded && Rng.oneIn(Found.size() + 1)))
    return addParameter(Ty, Name);
  return Rng.pick(Found);
}

void Builder::addAttribute(Argument *Parameter, Attribute A) {
  AttributeSet &Set =
      Attributes[find(Parameters, Parameter) - Parameters.begin()];
  Set = Set.addAttributes(Context, AttributeSet::get(Context, {A}));
}

void Builder::dropAttributes(Argument *Parameter) {
  Attributes[find(Parameters, Parameter) - Parameters.begin()] = {};
}

/// Loads are kept: an analysis has to reckon with them, used or not.
static void removeDeadCode(Function &F) {
  SmallPtrSet<Instruction *, 32> Live;
  SmallVector<Instruction *, 32> Work;
  for (Instruction &I : instructions(F))
    if (I.isTerminator() || I.isEHPad() || I.mayReadFromMemory() ||
        I.mayHaveSideEffects())
      Work.push_back(&I);
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    if (!Live.insert(I).second)
      continue;
    for (Value *Operand : I->operands())
      if (auto *Definition = dyn_cast<Instruction>(Operand))
        Work.push_back(Definition);
  }
  for (Instruction &I : instructions(F))
    if (!Live.contains(&I)) {
      I.dropAllReferences();
      Work.push_back(&I);
    }
  for (Instruction *I : Work)
    I->eraseFromParent();
}

static void removeUnusedGlobals(Module &M) {
  for (Function &Callee : make_early_inc_range(M))
    if (Callee.isDeclaration() && Callee.use_empty())
      Callee.eraseFromParent();
  for (GlobalVariable &G : make_early_inc_range(M.globals()))
    if (G.use_empty())
      G.eraseFromParent();
}

/// As `simplifycfg` leaves it: with critical edges, where a pass has no room.
static void bypassEmptyBlocks(Builder &B) {
  for (BasicBlock &Block : make_early_inc_range(drop_begin(B.function()))) {
    const auto *Branch = dyn_cast<BranchInst>(&Block.front());
    const BasicBlock *From = Block.getSinglePredecessor();
    if (Branch && Branch->isUnconditional() && From &&
        !is_contained(successors(From), Branch->getSuccessor(0)) &&
        B.wants(Ingredient::DirectEdges))
      TryToSimplifyUncondBranchFromEmptyBlock(&Block);
  }
}

/// A function that is called keeps its type. What would be a new parameter is
/// an old one, or comes from a global.
static Value *standInFor(Builder &B, Argument &New) {
  Function &F = B.function();
  Type *Ty = New.getType();
  for (Argument &Old : F.args())
    if (Old.getType() == Ty && B.Rng.oneIn(3))
      return &Old;
  auto Make = [&](Type *Held, unsigned Space) {
    return new GlobalVariable(B.module(), Held, false,
                              GlobalValue::ExternalLinkage,
                              Constant::getNullValue(Held), New.getName(),
                              nullptr, GlobalValue::NotThreadLocal, Space);
  };
  if (Ty->isPointerTy())
    return Make(ArrayType::get(B.getInt64Ty(), 8),
                Ty->getPointerAddressSpace());
  B.moveTo(&F.front().front());
  return B.CreateLoad(Ty, Make(Ty, 0), New.getName());
}

Function &Builder::finish() {
  for (Argument *A : Parameters)
    if (!A->getParent() && !A->use_empty() && !F->use_empty())
      A->replaceAllUsesWith(standInFor(*this, *A));
  removeDeadCode(*F);
  bypassEmptyBlocks(*this);
  SmallVector<Argument *> Kept;
  SmallVector<AttributeSet> KeptAttributes;
  SmallVector<Argument *> Loose;
  for (auto [A, Set] : zip(Parameters, Attributes)) {
    if (!A->getParent())
      Loose.push_back(A);
    if (!A->use_empty() || (A->getParent() && !F->use_empty())) {
      Kept.push_back(A);
      KeptAttributes.push_back(Set);
    }
  }
  F = &rebuild(*F, Kept, KeptAttributes);
  for (Argument *A : Loose)
    A->deleteValue();
  removeUnusedGlobals(module());
  return *F;
}

} // namespace ptrfuzz::gen
