// A bug has many smallest programs, which differ in how they bring it about: a
// select here, a gather or a guard there. What they share is mostly their
// rarest construct. So constructs have ranks, and only those of the best rank
// that a program has count.

#include "triage/identify/Needs.h"
#include "ir/Names.h"
#include "ir/Program.h"
#include "triage/identify/Cure.h"
#include "triage/identify/Symptom.h"
#include "triage/reduce/PointerUses.h"
#include "triage/reduce/edits/Counting.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include "triage/identify/Claimed.h"
#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptrfuzz {
namespace {

enum Rank : uint8_t {
  Telling,
  Rare,
  Uncommon,
  Fork,
  Structure,
  Input,
  Common,
  Ranks
};

class Survey {
public:
  /// Of all its functions.
  explicit Survey(const reduce::WorkItem &S);
  void notePoisonAddress();
  std::vector<std::string> best() const;
  std::vector<std::string> all() const;

private:
  explicit Survey(Function &F);
  void note(Rank R, const Twine &Word) { Words[R].insert(Word.str()); }
  void noteCall(const CallBase &Call);
  void noteAccess(const Instruction &I);
  void noteMetadata(const Instruction &I);
  void noteValue(const Instruction &I);
  void noteLoop(const Loop &L);
  void noteFailure(const Failure &Seen);
  void noteStride(const Value *Address, const Loop &L);

  Function &F;
  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  LoopInfo Loops;
  std::set<uint64_t> Widths;
  SmallPtrSet<const Type *, 4> Strides;
  bool MakesPoison = false;
  bool MentionsPoison = false;
  std::array<std::set<std::string>, Ranks> Words;
};
} // namespace

static bool isHuge(const Value *V) {
  const auto *C = dyn_cast<ConstantInt>(V);
  return C && C->getValue().getSignificantBits() > 24;
}

void Survey::noteLoop(const Loop &L) {
  note(Common, "loop");
  if (!L.isInnermost())
    note(Uncommon, "nested-loops");
  if (!L.getExitingBlock() || !reduce::isCountedExit(*L.getExitingBlock(), L))
    note(Uncommon, "uncounted-loop");
  if (L.getLoopID())
    note(Common, "loop-hints");
  for (const PHINode &Phi : L.getHeader()->phis())
    if (!reduce::isInduction(Phi, L) && Phi.getType()->isPointerTy())
      note(Fork, "fork");
    else if (!reduce::isInduction(Phi, L))
      note(Common, "carried-value");
}

void Survey::noteCall(const CallBase &Call) {
  const Intrinsic::ID ID = Call.getIntrinsicID();
  if (ID == Intrinsic::experimental_noalias_scope_decl)
    return;
  if (const Function *Callee = Call.getCalledFunction();
      Callee && !Callee->isDeclaration())
    return note(Common, Callee == &F ? "recursion" : "callee");
  if (ID == Intrinsic::not_intrinsic) {
    // The callee may find there what an earlier iteration has left.
    if (Loops.getLoopFor(Call.getParent()) &&
        any_of(Call.args(), IsaPred<AllocaInst>))
      note(Uncommon, "local-in-loop");
    return note(Uncommon, "call");
  }
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(&Call);
      Bulk && match(Bulk->getLength(), m_Negative()))
    note(Rare, "narrow-length");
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
  if (!Ty->isPointerTy())
    Widths.insert(DL.getTypeStoreSize(Ty).getKnownMinValue());
  if (Type *Lane =
          Ty->isArrayTy() ? Ty->getArrayElementType() : Ty->getScalarType();
      DL.getTypeSizeInBits(Lane) != DL.getTypeAllocSizeInBits(Lane))
    note(Uncommon, "padded-type");
  else if (Ty->isVectorTy())
    note(Uncommon, "vector");
  if (isa<StoreInst>(I) &&
      isa<GlobalVariable>(I.getOperand(0)->stripInBoundsOffsets()))
    note(Rare, "stored-global");
  else if (Ty->isPointerTy())
    note(Structure, "pointer-in-memory");
  if (Ty->isAggregateType())
    note(Uncommon, "bulk-access");
  if (I.isAtomic())
    note(Structure, "atomic");
  if (I.isVolatile())
    note(Rare, "volatile");
  if (const auto *Address =
          dyn_cast<Instruction>(getLoadStorePointerOperand(&I)))
    if (const Loop *Home = Loops.getLoopFor(Address->getParent());
        Home && !Home->contains(&I) && isa<LoadInst>(I))
      note(Telling, "address-past-loop");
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
      note(Kind == LLVMContext::MD_noundef ? Common : Rare, Names[Kind]);
}

void Survey::noteValue(const Instruction &I) {
  const auto Difference = m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()));
  if (isa<GetElementPtrInst>(I) && match(I.getOperand(I.getNumOperands() - 1),
                                         m_BinOp(Difference, m_ConstantInt())))
    note(Telling, "scaled-difference");
  else if (match(&I, Difference))
    note(Rare, "pointer-difference");
  if (isa<StoreInst>(I) && isa<LoadInst>(I.getOperand(0)) &&
      I.getOperand(0)->getType()->isAggregateType() &&
      isa_and_nonnull<CallInst>(I.getPrevNode()) &&
      !isa<IntrinsicInst>(I.getPrevNode()))
    note(Telling, "copy-around-call");
  if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy() &&
      !(Loops.getLoopFor(I.getParent()) && !cast<ICmpInst>(I).isEquality()))
    note(Rare, any_of(I.operand_values(), IsaPred<ConstantPointerNull>)
                   ? "null-compare"
                   : "pointer-compare");
  const auto *Phi = dyn_cast<PHINode>(&I);
  if (!I.getType()->isIntegerTy(1) &&
      (isa<SelectInst>(I) || (Phi && Phi->getNumIncomingValues() > 1 &&
                              !Loops.isLoopHeader(I.getParent()))))
    note(Fork, "fork");
  if (isa<ZExtInst, SExtInst>(I))
    note(Common, "extension");
  if (isa<IntToPtrInst, PtrToIntInst, AddrSpaceCastInst, FreezeInst,
          AtomicRMWInst, AtomicCmpXchgInst>(I))
    note(Uncommon, I.getOpcodeName());
  if (isa<OverflowingBinaryOperator>(I) && I.hasPoisonGeneratingFlags())
    note(Common, "no-wrap");
  if (isa<GetElementPtrInst>(I) && I.hasPoisonGeneratingFlags())
    note(Common, "gep-flags");
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
      GEP && !GEP->hasAllConstantIndices()) {
    Type *Ty = GEP->getSourceElementType();
    Strides.insert(Ty);
    // A row and a column of one flat array, in different units.
    const auto *Row = dyn_cast<GetElementPtrInst>(GEP->getPointerOperand());
    if (Row && Loops.getLoopDepth(I.getParent()) > 1 &&
        !Row->hasAllConstantIndices() && Row->getSourceElementType() != Ty &&
        !Row->getSourceElementType()->isAggregateType())
      note(Uncommon, "mixed-strides");
  }
  if (any_of(I.operand_values(), isHuge))
    note(Common, "huge-constant");
  if (I.getType()->isPointerTy() && I.getType()->getPointerAddressSpace())
    note(Common, "address-space");
}

/// Whether one access uses the other's pointer, or a phi of it.
static bool sharePointer(const Instruction &A, const Instruction &B) {
  auto Takes = [](const Instruction &Access, const Instruction &Other) {
    const Value *Own = getLoadStorePointerOperand(&Access);
    const Value *Theirs = getLoadStorePointerOperand(&Other);
    if (!Own || !Theirs)
      return false;
    const auto *Phi = dyn_cast<PHINode>(Own);
    return Own == Theirs ||
           (Phi && is_contained(Phi->incoming_values(), Theirs));
  };
  return Takes(A, B) || Takes(B, A);
}

/// Whether \p I is a GEP that extends the result of a narrower sum, which is
/// the same in each iteration.
static bool extendsSum(const Instruction &I, const LoopInfo &Loops) {
  if (!isa<GetElementPtrInst>(I))
    return false;
  const unsigned Width = I.getDataLayout().getIndexTypeSizeInBits(I.getType());
  return any_of(drop_begin(I.operand_values()), [&](const Value *Index) {
    if (isa<SExtInst, ZExtInst>(Index))
      Index = cast<CastInst>(Index)->getOperand(0);
    const auto *Sum = dyn_cast<BinaryOperator>(Index);
    if (!Sum || !isa<AddOperator, SubOperator>(Sum) ||
        Sum->getType()->getScalarSizeInBits() >= Width)
      return false;
    const Loop *L = Loops.getLoopFor(Sum->getParent());
    return !L || L->hasLoopInvariantOperands(Sum);
  });
}

void Survey::noteFailure(const Failure &Seen) {
  if (!Seen.Found)
    return;
  // An unusual input is mostly one more way to a bug that others reach too.
  for (const std::string &Word : Seen.Found->Unusual)
    note(Input, Word);
  MentionsPoison |= Words[Input].contains("poison-input");
  if (Seen.Cause == "false-attribute")
    note(Telling, Seen.Found->Traits);
  if (const std::vector<std::string> Own = claimedIn(F, *Seen.Found);
      !Own.empty())
    Words[Telling] = {Own.begin(), Own.end()};
  // Passes have many bugs with a fork or a guard. A flag that stays is needed.
  if (symptomOf(Seen.Cause) == "miscompile" &&
      Words[Common].contains("no-wrap"))
    for (const Rank R : {Fork, Structure})
      if (!Words[R].empty())
        note(R, "no-wrap");
  if (symptomOf(Seen.Cause) == "miscompile" && Loops.empty() &&
      Strides.size() > 1)
    note(Uncommon, "mixed-strides");
  // The reducer puts a number in the place of a sum that only makes an address.
  // With two strides, it may be there only to be compared.
  if (symptomOf(Seen.Cause) == "miscompile" && Strides.size() < 2 &&
      any_of(instructions(F),
             [&](const Instruction &I) { return extendsSum(I, Loops); }))
    note(Rare, "narrow-sum");
  // Accesses of any type can overlap from one outer iteration to the next.
  if (Seen.Cause == "promise-broken" &&
      Words[Uncommon].contains("nested-loops"))
    for (const char *Word : {"mixed-widths", "padded-type", "vector"})
      Words[Uncommon].erase(Word);
  // It matters where the poison is kept from the loop, not how it comes about.
  if (Seen.Cause == "poison-bound")
    for (const Rank R : {Telling, Rare, Uncommon, Structure, Input, Common})
      Words[R].clear();
  // A wide access hands the poison of one byte to the others, wherever it is
  // from.
  const bool Branches = Seen.Cause == "new-ub" && Seen.Found->Traits == "br";
  if ((Branches || Words[Input].contains("poison-input") ||
       Seen.Cause == "new-poison" || Seen.Cause == "load-made-poison") &&
      (MakesPoison || MentionsPoison) &&
      (Widths.size() > 1 || Words[Uncommon].contains("bulk-access") ||
       Words[Uncommon].contains("vector")))
    note(Telling, "spread-poison");
  // The last time round, such a loop does not run its accesses.
  if (Seen.Cause == "inserted-load-traps" && Words[Uncommon].empty() &&
      any_of(Loops, [](const Loop *L) { return !L->isRotatedForm(); }))
    note(Uncommon, "top-test");
  if (Branches && Widths.size() < 2)
    note(Rare, MakesPoison ? "branch-on-poison" : "branch-on-new-poison");
  const std::vector<const Instruction *> Sites = accessSites(F);
  SmallVector<const Instruction *, 2> At;
  for (const Fault &Each : Seen.Found->Faults)
    At.push_back(Sites[Each.Site]);
  if (symptomOf(Seen.Cause) == "independence" && sharePointer(*At[0], *At[1]))
    note(Rare, all_of(At, IsaPred<StoreInst>) ? "stores-through-one-pointer"
                                              : "update-through-one-pointer");
  if (symptomOf(Seen.Cause) == "bounds")
    noteStride(getLoadStorePointerOperand(At[0]),
               *Loops.getLoopFor(At[0]->getParent()));
}

/// Notes what is odd about the way that \p Address moves.
void Survey::noteStride(const Value *Address, const Loop &L) {
  SmallSetVector<const Value *, 16> Parts;
  Parts.insert(Address);
  bool Down = false;
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Parts[Next]);
    if (!I || !L.contains(I) || I->getType()->isIntegerTy(1))
      continue;
    Parts.insert_range(I->operand_values());
    if (L.hasLoopInvariantOperands(I) && !isa<PHINode>(I))
      continue;
    if (isa<TruncInst>(I) ||
        (isa<BinaryOperator>(I) && !isa<OverflowingBinaryOperator>(I)))
      note(Uncommon, "periodic-index");
    const Value *Last = I->getOperand(I->getNumOperands() - 1);
    if (I->isCommutative() && isa<Constant>(I->getOperand(0)))
      Last = I->getOperand(0);
    const bool Steps = !isa<PHINode>(I) &&
                       any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
                         return is_contained(Phi.incoming_values(), I) &&
                                reduce::isInduction(Phi, L);
                       });
    if (!Steps && I->getOpcode() != Instruction::Mul) {
      Down ^= I->getOpcode() == Instruction::Sub && !L.isLoopInvariant(Last);
    } else if (isHuge(Last) || !isa<Constant>(Last)) {
      note(Uncommon, "wild-stride");
    } else {
      Down ^= match(Last, m_Negative()) != (I->getOpcode() == Instruction::Sub);
    }
  }
  // The far end of a walk is then guessed, in each direction in its own way.
  if (Down && Words[Uncommon].contains("uncounted-loop"))
    note(Uncommon, "downward");
}

Survey::Survey(Function &F)
    : F(F), Dominators(F), PostDominators(F), Loops(Dominators) {
  for (const Loop *L : Loops.getLoopsInPreorder())
    noteLoop(*L);
  for (const Instruction &I : instructions(F)) {
    if (const auto *Call = dyn_cast<CallBase>(&I))
      noteCall(*Call);
    else if (isa<LoadInst, StoreInst>(I))
      noteAccess(I);
    noteMetadata(I);
    noteValue(I);
    MakesPoison |= I.hasPoisonGeneratingAnnotations() || I.isShift();
    MentionsPoison |= any_of(I.operand_values(), IsaPred<PoisonValue>);
  }
  // These two only let an analysis tell objects apart.
  for (const Argument &A : F.args())
    for (const Attribute &Promise :
         F.getAttributes().getParamAttrs(A.getArgNo()))
      if (!Promise.isStringAttribute() &&
          !Promise.hasAttribute(Attribute::NoAlias) &&
          !Promise.hasAttribute(Attribute::Alignment))
        note(Uncommon, Attribute::getNameFromAttrKind(Promise.getKindAsEnum()));
  MakesPoison |= F.getAttributes().hasAttrSomewhere(Attribute::Alignment) ||
                 F.getAttributes().hasAttrSomewhere(Attribute::NonNull);
  if (Widths.size() > 1)
    note(Uncommon, "mixed-widths");
}

Survey::Survey(const reduce::WorkItem &S) : Survey(*S.Entry) {
  for (Function &Other : *S.Owner)
    if (&Other != &F && !Other.isDeclaration())
      for (Survey Callee(Other); auto [All, Own] : zip(Words, Callee.Words))
        All.merge(Own);
  // Then it is the call that matters, whatever is moved past it.
  if (any_of(S.Input.Calls, [](const Witness::Call &C) { return !C.Returns; }))
    note(Rare, "call");
  noteFailure(S.Seen);
}

/// A flag makes an address of the output poison. How that address is then used
/// tells nothing.
void Survey::notePoisonAddress() {
  Words[Telling].erase("address-past-loop");
  std::erase_if(Words[Rare], [](StringRef Word) { return Word != "ptrmask"; });
  note(Rare, "gep-flags");
}

/// Of two rare constructs, one is mostly there to make a value matter, or to
/// keep an access from being removed. The lower number tells more.
static size_t incidence(StringRef Word) {
  static constexpr StringLiteral Order[] = {"stores-through-one-pointer",
                                            "update-through-one-pointer",
                                            "stored-global",
                                            "ptrmask",
                                            "pointer-compare",
                                            "scopes",
                                            "tbaa",
                                            "call",
                                            "null-compare",
                                            "range"};
  return find(Order, Word) - std::begin(Order);
}

std::vector<std::string> Survey::best() const {
  const auto *Ranked =
      find_if(Words, [](const auto &Set) { return !Set.empty(); });
  if (Ranked == Words.end())
    return {};
  if (Ranked == &Words[Rare])
    return {std::ranges::min(*Ranked, {}, incidence)};
  std::set<std::string> Needs = *Ranked;
  // These only give an access its width, or end an object.
  if (any_of(std::array{"mixed-widths", "mixed-strides", "masked"},
             [&](const char *Word) { return Needs.contains(Word); }))
    for (const char *Word : {"vector", "padded-type", "ptrtoint", "lifetime"})
      Needs.erase(Word);
  return {Needs.begin(), Needs.end()};
}

std::vector<std::string> Survey::all() const {
  std::vector<std::string> Found;
  for (const std::set<std::string> &Ranked : Words)
    append_range(Found, Ranked);
  return Found;
}

std::vector<std::string> constructsOf(const reduce::WorkItem &S) {
  return Survey(S).all();
}

/// The false fact, and the first of a few things that such passes get wrong.
static std::vector<std::string> needsAcrossFunctions(const reduce::WorkItem &S,
                                                     reduce::TestRunner &P) {
  std::vector<std::string> Has = Survey(S).all();
  for (const std::set<std::string> &Ranked : reduce::pointerUsesIn(*S.Owner))
    append_range(Has, Ranked);
  if (any_of(S.Input.Calls, [](const Witness::Call &C) { return !C.Returns; }))
    Has.emplace_back("halting-call");
  auto FirstOf = [&](ArrayRef<StringRef> Words) {
    const auto *Found =
        find_if(Words, [&](StringRef Word) { return is_contained(Has, Word); });
    return std::vector<std::string>(Found, Found + (Found != Words.end()));
  };
  const std::optional<std::string> Fact = falseFactOf(S, P);
  // A pass that moves code to another function may move a lifetime with it.
  if (!Fact && is_contained(Has, "lifetime")) {
    std::vector<std::string> Needs = {"lifetime"};
    append_range(Needs, FirstOf({"loop"}));
    return Needs;
  }
  if (!Fact)
    return FirstOf({"halting-call", "recursion", "byval", "indirect-call",
                    "pointer-compare", "null-compare", "heap", "volatile",
                    "atomic", "external-call", "bulk-access", "vector", "loop",
                    "pointer-in-memory"});
  // A pass that makes an object anew must give it its alignment.
  std::vector<std::string> Needs = {*Fact};
  if (*Fact == "align")
    append_range(Needs, FirstOf({"byval", "heap"}));
  return Needs;
}

std::vector<std::string> needsOf(const reduce::WorkItem &S,
                                 reduce::TestRunner &P) {
  if (P.settings().Subjects.isInterprocedural())
    return needsAcrossFunctions(S, P);
  Survey Found(S);
  if (isCuredBy(S, P, dropGEPFlags))
    Found.notePoisonAddress();
  std::vector<std::string> Needs = Found.best();
  // Each back end has its own code for passing arguments.
  if (const auto &Targets = P.settings().Subjects.BackEnds;
      !Targets.empty() && any_of(*S.Owner, [](const Function &F) {
        return F.getAttributes().hasAttrSomewhere(Attribute::ByVal);
      })) {
    std::erase(Needs, "byval");
    append_values(Needs, "byval",
                  Triple::getArchTypePrefix(
                      Triple(Triple::normalize(Targets[0])).getArch())
                      .str());
  }
  return Needs;
}

} // namespace ptrfuzz
