#include "triage/reduce/PointerUses.h"
#include "ir/Program.h"
#include "ir/semantics/Calls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptrfuzz::reduce {

namespace {
enum Rank : uint8_t { Unmodelled, Rare, Uncommon, Common };

class Survey {
public:
  explicit Survey(const Module &M);
  void visit(const Instruction &I);
  void visit(const Constant &C);
  void note(Rank R, const Twine &Word) { Words[R].insert(Word.str()); }

  PointerUses Words;

private:
  void visitCall(const CallBase &Call);
  void visitAddress(const GEPOperator &GEP);
  void visitAccess(const Instruction &I);

  /// The types of the program's objects and of their parts. Those on the heap
  /// have none.
  SmallSetVector<const Type *, 8> Declared;
  bool HasHeap = false;
};
} // namespace

Survey::Survey(const Module &M) {
  for (const GlobalVariable &G : M.globals())
    Declared.insert(G.getValueType());
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Local = dyn_cast<AllocaInst>(&I))
        Declared.insert(Local->getAllocatedType());
      else if (const auto *Call = dyn_cast<CallBase>(&I))
        HasHeap |= isAllocation(classify(*Call, Call->getCalledFunction()));
  for (size_t Next = 0; Next < Declared.size(); ++Next)
    Declared.insert_range(Declared[Next]->subtypes());
}

/// Whether an object of type \p Whole begins with a \p Part.
static bool startsWith(const Type *Whole, const Type *Part) {
  return Whole == Part || (Whole->isAggregateType() && !Whole->isEmptyTy() &&
                           startsWith(Whole->getContainedType(0), Part));
}

/// What \p Pointer is known to point to, or null.
static const Type *pointeeOf(const Value &Pointer) {
  if (const auto *Local = dyn_cast<AllocaInst>(&Pointer))
    return Local->isArrayAllocation() ? nullptr : Local->getAllocatedType();
  if (const auto *G = dyn_cast<GlobalVariable>(&Pointer))
    return G->getValueType();
  const auto *GEP = dyn_cast<GEPOperator>(&Pointer);
  return GEP && GEP->getNumIndices() > 1 ? GEP->getResultElementType()
                                         : nullptr;
}

void Survey::visitAddress(const GEPOperator &GEP) {
  const Type *Source = GEP.getSourceElementType();
  const auto *First =
      GEP.hasIndices() ? dyn_cast<Constant>(GEP.getOperand(1)) : nullptr;
  const Type *Known = pointeeOf(*GEP.getPointerOperand());
  if (Source->isIntegerTy(8))
    note(Unmodelled, "byte-offset");
  else if (isa_and_nonnull<ConstantInt>(First) &&
           cast<ConstantInt>(First)->isNegative())
    note(Unmodelled, "negative-index");
  else if (Known ? !startsWith(Known, Source)
                 : !HasHeap && Source->isAggregateType() &&
                       !Declared.contains(Source))
    note(Unmodelled, "other-type");
  else if (!GEP.hasAllConstantIndices())
    note(Uncommon, "variable-index");
  if (!Source->isIntegerTy(8) && (!First || !First->isNullValue()))
    note(Rare, "pointer-step");
  note(Common, Source->isStructTy() ? "field" : "element");
}

void Survey::visit(const Constant &C) {
  if (isa<GlobalAlias>(C))
    note(Unmodelled, "global-alias");
  if (const auto *F = dyn_cast<Function>(&C);
      F && F->isDeclaration() && F->hasAddressTaken())
    note(Unmodelled, "external-call");
  if (const auto *Number = dyn_cast<ConstantInt>(&C);
      Number && Number->getValue().getSignificantBits() > 24)
    note(Unmodelled, "guessed-address");
  if (const auto *GEP = dyn_cast<GEPOperator>(&C))
    visitAddress(*GEP);
  if (!isa<GlobalValue>(C))
    for (const Value *Operand : C.operand_values())
      if (const auto *Part = dyn_cast<Constant>(Operand))
        visit(*Part);
}

void Survey::visitCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  const CallKind Kind = classify(Call, Callee);
  if (Call.hasByValArgument())
    note(Uncommon, "byval");
  if (!Callee)
    note(Uncommon, "indirect-call");
  else if (isa<MemTransferInst>(Call))
    note(Rare, "bulk-copy");
  else if (Kind == CallKind::Intrinsic)
    note(Unmodelled,
         Intrinsic::getBaseName(Call.getIntrinsicID()).drop_front(5));
  else if (Kind == CallKind::Realloc)
    note(Unmodelled, "realloc");
  else if (isAllocation(Kind))
    note(Common, "heap");
  else if (Kind == CallKind::Opaque)
    note(Unmodelled, "external-call");
  else if (Kind == CallKind::Defined &&
           is_contained(reachedFrom(*Callee), Call.getFunction()))
    note(Uncommon, "recursion");
  else
    note(Common, "call");
}

void Survey::visitAccess(const Instruction &I) {
  const Type *Ty = getLoadStoreType(&I);
  if (Ty->isVectorTy())
    note(Unmodelled, "vector");
  else if (Ty->isAggregateType())
    note(Unmodelled, "aggregate-access");
  else if (!Ty->isPointerTy() && Ty->getPrimitiveSizeInBits() >=
                                     I.getDataLayout().getPointerSizeInBits())
    note(Unmodelled, "integer-copy");
}

void Survey::visit(const Instruction &I) {
  for (const Value *Operand : I.operand_values())
    if (const auto *C = dyn_cast<Constant>(Operand))
      visit(*C);
  if (const auto *Call = dyn_cast<CallBase>(&I))
    visitCall(*Call);
  else if (const auto *GEP = dyn_cast<GEPOperator>(&I))
    visitAddress(*GEP);
  else if (isa<LoadInst, StoreInst>(I))
    visitAccess(I);
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    note(Unmodelled, "atomic");
  else if (isa<IntToPtrInst>(I) && !isa<Instruction>(I.getOperand(0)))
    note(Unmodelled, "guessed-address");
  else if (isa<IntToPtrInst, FreezeInst>(I))
    note(Unmodelled, I.getOpcodeName());
  else if (isa<ExtractValueInst>(I) && !isa<AtomicCmpXchgInst>(I.getOperand(0)))
    note(Unmodelled, "extractvalue");
  else if (isa<SelectInst, PHINode>(I) && I.getType()->isPointerTy())
    note(Common, "fork");
  const auto *Local = dyn_cast<AllocaInst>(&I);
  if (Local && Local->isArrayAllocation())
    note(Rare, "counted-alloca");
  if (Local && any_of(successors(I.getParent()), [&](const BasicBlock *Next) {
        return isPotentiallyReachable(Next, I.getParent());
      }))
    note(Rare, "alloca-in-loop");
}

PointerUses pointerUsesIn(const Module &M) {
  Survey Found(M);
  for (const GlobalVariable &G : M.globals())
    if (G.hasInitializer() && G.getInitializer()->needsRelocation()) {
      Found.note(Common, "initializer");
      Found.visit(*G.getInitializer());
    }
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      Found.visit(I);
  return std::move(Found.Words);
}

std::optional<TellingUse> tellingUseIn(const Module &M) {
  // Where a program has several, the later ones mostly just lead to the first.
  static constexpr StringLiteral Order[] = {
      "indirect-call", "recursion", "variable-index", "element",
      "field",         "heap",      "fork",           "call"};
  for (const PointerUses All = pointerUsesIn(M);
       const auto &[R, Words] : enumerate(All))
    if (!Words.empty())
      return TellingUse{
          std::ranges::min(Words, {},
                           [](StringRef Word) { return find(Order, Word); }),
          R == Unmodelled};
  return std::nullopt;
}

std::set<std::string> oddUsesIn(const Module &M) {
  PointerUses All = pointerUsesIn(M);
  for (const Rank R : {Rare, Uncommon})
    All[Unmodelled].merge(All[R]);
  return std::move(All[Unmodelled]);
}

} // namespace ptrfuzz::reduce
