// A bug has many smallest programs, which differ in how they bring it about: a
// select here, a gather or a guard there. What they share is mostly their
// rarest construct. So constructs have ranks, and only those of the best rank
// that a program has count.

#include "triage/Needs.h"
#include "oracle/ir/Names.h"
#include "triage/Symptom.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptrfuzz {
namespace {

enum Rank : uint8_t { Rare, Uncommon, Structure, Common, Ranks };

class Survey {
public:
  explicit Survey(const reduce::Specimen &S);
  std::vector<std::string> best() const;

private:
  void note(Rank R, const Twine &Word) { Words[R].insert(Word.str()); }
  void noteCall(const CallBase &Call);
  void noteAccess(const Instruction &I);
  void noteMetadata(const Instruction &I);
  void noteValue(const Instruction &I);
  void noteLoop(const Loop &L);
  void noteFaults(const reduce::Failure &Seen);

  Function &F;
  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  LoopInfo Loops;
  std::set<uint64_t> Widths;
  std::array<std::set<std::string>, Ranks> Words;
};
} // namespace

static bool isInduction(const PHINode &Phi, const Loop &L) {
  return all_of(Phi.incoming_values(),
                [&](const Value *Arm) {
                  const auto *Next = dyn_cast<Instruction>(Arm);
                  if (!Next || !L.contains(Next))
                    return true;
                  return (isa<GetElementPtrInst>(Next) ||
                          Next->getOpcode() == Instruction::Add ||
                          Next->getOpcode() == Instruction::Sub) &&
                         all_of(Next->operand_values(),
                                [&](const Value *V) {
                                  return V == &Phi || L.isLoopInvariant(V);
                                }) &&
                         is_contained(Next->operand_values(), &Phi);
                }) &&
         any_of(Phi.incoming_values(),
                [&](const Value *Arm) { return !L.isLoopInvariant(Arm); });
}

/// Whether \p V is made from counters and invariants by adding and scaling.
static bool isAffine(const Value *V, const Loop &L) {
  if (L.isLoopInvariant(V))
    return true;
  const auto &I = *cast<Instruction>(V);
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return I.getParent() == L.getHeader() && isInduction(*Phi, L);
  return (isa<GetElementPtrInst, CastInst, OverflowingBinaryOperator>(I)) &&
         all_of(I.operand_values(),
                [&](const Value *Part) { return isAffine(Part, L); });
}

void Survey::noteLoop(const Loop &L) {
  note(Common, "loop");
  if (!L.isInnermost())
    note(Uncommon, "nested-loops");
  const BasicBlock *Exiting = L.getExitingBlock();
  const auto *Branch =
      Exiting ? dyn_cast<BranchInst>(Exiting->getTerminator()) : nullptr;
  const Value *Test = Branch ? Branch->getCondition() : nullptr;
  const auto *Compare = dyn_cast_or_null<ICmpInst>(Test);
  if (!Compare || !isAffine(Compare->getOperand(0), L) ||
      !isAffine(Compare->getOperand(1), L))
    note(Uncommon, "uncounted-loop");
  for (const PHINode &Phi : L.getHeader()->phis())
    if (Phi.getType()->isPointerTy() && !isInduction(Phi, L))
      note(Structure, "fork");
}

void Survey::noteCall(const CallBase &Call) {
  const Intrinsic::ID ID = Call.getIntrinsicID();
  if (ID == Intrinsic::experimental_noalias_scope_decl)
    return;
  if (ID == Intrinsic::not_intrinsic)
    return note(Uncommon, "call");
  StringRef Name = Intrinsic::getBaseName(ID);
  Name.consume_front("llvm.");
  if (Call.mayReadOrWriteMemory() && !isa<AssumeInst>(Call))
    note(Uncommon,
         isa<MemIntrinsic>(Call) ? "bulk-access" : Name.split('.').first);
  else
    note(Rare, Name);
}

void Survey::noteAccess(const Instruction &I) {
  const DataLayout &DL = F.getDataLayout();
  Type *Ty = getLoadStoreType(&I);
  Widths.insert(DL.getTypeStoreSize(Ty).getKnownMinValue());
  if (DL.getTypeSizeInBits(Ty) != DL.getTypeAllocSizeInBits(Ty))
    note(Uncommon, "padded-type");
  else if (Ty->isVectorTy())
    note(Uncommon, "vector");
  if (isa<StoreInst>(I) &&
      isa<GlobalVariable>(I.getOperand(0)->stripInBoundsOffsets()))
    note(Rare, "stored-global");
  else if (Ty->isPointerTy())
    note(Structure, "pointer-in-memory");
  if (I.isAtomic() || I.isVolatile())
    note(Structure, I.isAtomic() ? "atomic" : "volatile");
  const Loop *L = Loops.getLoopFor(I.getParent());
  if (L ? !Dominators.dominates(I.getParent(), L->getLoopLatch()
                                                   ? L->getLoopLatch()
                                                   : L->getHeader())
        : !PostDominators.dominates(I.getParent(), &F.getEntryBlock()))
    note(Structure, "guard");
}

void Survey::noteMetadata(const Instruction &I) {
  SmallVector<std::pair<unsigned, MDNode *>> Nodes;
  I.getAllMetadataOtherThanDebugLoc(Nodes);
  SmallVector<StringRef> Names;
  I.getContext().getMDKindNames(Names);
  for (unsigned Kind : make_first_range(Nodes))
    if (Kind == LLVMContext::MD_alias_scope || Kind == LLVMContext::MD_noalias)
      note(Rare, "scopes");
    else if (Kind != LLVMContext::MD_loop)
      note(Rare, Names[Kind]);
}

void Survey::noteValue(const Instruction &I) {
  if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy() &&
      !(Loops.getLoopFor(I.getParent()) && !cast<ICmpInst>(I).isEquality()))
    note(Uncommon, any_of(I.operand_values(), IsaPred<ConstantPointerNull>)
                       ? "null-compare"
                       : "pointer-compare");
  const auto *Phi = dyn_cast<PHINode>(&I);
  if (!I.getType()->isIntegerTy(1) &&
      (isa<SelectInst>(I) || (Phi && Phi->getNumIncomingValues() > 1 &&
                              !Loops.isLoopHeader(I.getParent()))))
    note(Structure, "fork");
  if (isa<ZExtInst, SExtInst>(I))
    note(Common, "extension");
  if (isa<IntToPtrInst, PtrToIntInst, AddrSpaceCastInst, FreezeInst,
          AtomicRMWInst, AtomicCmpXchgInst>(I))
    note(Uncommon, I.getOpcodeName());
  if (isa<OverflowingBinaryOperator>(I) && I.hasPoisonGeneratingFlags())
    note(Common, "no-wrap");
  if (isa<GetElementPtrInst>(I) && I.hasPoisonGeneratingFlags())
    note(Common, "gep-flags");
  for (const Value *Operand : I.operands())
    if (const auto *C = dyn_cast<ConstantInt>(Operand);
        C && C->getValue().getSignificantBits() > 24)
      note(Common, "huge-constant");
}

void Survey::noteFaults(const reduce::Failure &Seen) {
  if (!Seen.Found || Seen.Found->Faults.size() != 2 ||
      symptomOf(Seen.Cause) != "independence")
    return;
  const std::vector<const Instruction *> Sites = accessSites(F);
  auto PointerOf = [&](const Fault &At) {
    return getLoadStorePointerOperand(Sites[At.Site]);
  };
  if (PointerOf(Seen.Found->Faults[0]) == PointerOf(Seen.Found->Faults[1]))
    note(Rare, "one-pointer");
}

Survey::Survey(const reduce::Specimen &S)
    : F(*S.Program), Dominators(F), PostDominators(F), Loops(Dominators) {
  for (const Loop *L : Loops.getLoopsInPreorder())
    noteLoop(*L);
  for (const Instruction &I : instructions(F)) {
    if (const auto *Call = dyn_cast<CallBase>(&I))
      noteCall(*Call);
    else if (isa<LoadInst, StoreInst>(I))
      noteAccess(I);
    noteMetadata(I);
    noteValue(I);
  }
  // These two only let an analysis tell objects apart.
  for (const Argument &A : F.args())
    for (const Attribute &Promise :
         F.getAttributes().getParamAttrs(A.getArgNo()))
      if (!Promise.isStringAttribute() &&
          !Promise.hasAttribute(Attribute::NoAlias) &&
          !Promise.hasAttribute(Attribute::Alignment))
        note(Uncommon, Attribute::getNameFromAttrKind(Promise.getKindAsEnum()));
  if (Widths.size() > 1)
    note(Structure, "mixed-widths");
  noteFaults(S.Seen);
}

std::vector<std::string> Survey::best() const {
  if (getenv("ALL_NEEDS")) {
    std::vector<std::string> All;
    for (auto &R : Words) {
      append_range(All, R);
      All.push_back("|");
    }
    return All;
  }
  for (const std::set<std::string> &Ranked : Words)
    if (!Ranked.empty())
      return {Ranked.begin(), Ranked.end()};
  return {};
}

std::vector<std::string> needsOf(const reduce::Specimen &S) {
  return Survey(S).best();
}

} // namespace ptrfuzz
