#include "triage/confirm/Variants.h"
#include "ir/Names.h"
#include "triage/identify/Symptom.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t MaxIsolated = 4;
static constexpr size_t MaxPairedSites = 4;

Variant Variant::copyOf(const Function &F, const Witness &Input) {
  ValueToValueMapTy Copies;
  Variant V{.Owner = CloneModule(*F.getParent(), Copies), .Input = Input};
  V.Program = cast<Function>(Copies[&F]);
  return V;
}

namespace {
class Editor {
public:
  Editor(const Function &Original, const Finding &Found)
      : V(Variant::copyOf(Original, Found.Replay)), B(Original.getContext()) {
    for (const Instruction *Site : accessSites(*V.Program))
      Sites.push_back(const_cast<Instruction *>(Site));
  }

  /// Lets the value of each load and call show.
  void observeAll() {
    for_each(Sites, [&](Instruction *I) { observe(I); });
  }
  /// Has no two executions of stores write the same.
  void varyStores();
  /// Reads what each pointer argument points to, at the entry.
  void prime(Type *T);
  /// Reads through \p Reader's pointer on both sides of a write by \p Writer.
  /// It all happens after \p Place.
  bool reloadAroundStore(Instruction &Reader, Instruction &Writer,
                         Instruction &Place);
  /// Stores through \p Access's pointer ahead of \p Call, and then loads or
  /// stores again.
  bool surroundCall(Instruction &Access, Instruction &Call, bool Reload);
  /// Adds an argument that points to the byte at \p Address. It is accessed in
  /// a way that only a run-time check can tell from \p Stray.
  bool addRival(Instruction &Stray, uint64_t Address);

  /// Has each innermost loop make as many turns as a new argument says.
  bool countLoops();
  /// Else the last lane's store comes last, in any order of the others.
  bool skipOddTurns(Instruction &Store);
  /// Makes an argument `noalias`, stores through it at the entry and reloads at
  /// the end. An access that loses its provenance is then overlooked.
  bool isolate(unsigned Position);

  /// Has a new function call the program, and then test its pointers for null.
  /// That caller relies on the attributes that a pass has inferred.
  bool addCaller();

  /// Null if the result is not valid.
  std::optional<Variant> finish(StringRef Change);

  std::vector<Instruction *> Sites;

private:
  void observe(Instruction *I);
  void sumObserved();
  Value *pattern(Type *T, Value *Number);
  Value *availableHere(Value *Wanted, unsigned Depth = 8);
  Instruction *accessLike(Instruction &Model, bool Write);
  Value *counterOf(const Loop &L);
  Argument *addArgument(Type *T, StringRef Name, uint64_t Bits, ObjectId Home);

  Variant V;
  IRBuilder<> B;
  SmallSetVector<Instruction *, 8> Observed;
  DenseMap<const BasicBlock *, PHINode *> Counters;
  unsigned Patterns = 0;
};
} // namespace

static bool hasBits(const Type *T) {
  return T->isIntOrIntVectorTy() || T->isFPOrFPVectorTy();
}

void Editor::observe(Instruction *I) {
  if ((hasBits(I->getType()) || I->getType()->isPointerTy()) &&
      !I->isTerminator())
    Observed.insert(I);
}

/// A sum is a reduction, which keeps no loop from being vectorized. It is
/// stored only at the end, where no analysis of a loop sees it.
void Editor::sumObserved() {
  Function &F = *V.Program;
  B.SetInsertPoint(F.getEntryBlock().begin());
  AllocaInst *Sum = B.CreateAlloca(B.getInt64Ty(), nullptr, "sum");
  B.CreateStore(B.getInt64(0), Sum);
  for (auto [Index, I] : enumerate(Observed)) {
    B.SetInsertPoint(std::next(I->getIterator()));
    uint64_t Width = F.getDataLayout().getTypeSizeInBits(I->getType());
    Value *Bits = B.CreateBitOrPointerCast(I, B.getIntNTy(Width));
    Value *Word = B.CreateZExtOrTrunc(Bits, B.getInt64Ty());
    for (uint64_t Shift = 64; Shift < Width; Shift += 64)
      Word = B.CreateAdd(
          Word, B.CreateTrunc(B.CreateLShr(Bits, Shift), B.getInt64Ty()));
    if (Index)
      Word = B.CreateMul(Word, B.getInt64(2 * Index + 1));
    B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Sum), Word, "sum"),
                  Sum);
  }

  auto *Seen =
      new GlobalVariable(*V.Owner, B.getInt64Ty(), /*isConstant=*/false,
                         GlobalValue::ExternalLinkage, B.getInt64(0), "seen");
  Seen->setAlignment(Align(8));
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(Return);
      B.CreateStore(B.CreateLoad(B.getInt64Ty(), Sum), Seen);
    }
  DominatorTree Tree(F);
  PromoteMemToReg(Sum, Tree);
}

/// A value of type \p T with \p Number, an i8, in each byte.
Value *Editor::pattern(Type *T, Value *Number) {
  unsigned Width = V.Program->getDataLayout().getTypeSizeInBits(T);
  if (T->isFloatingPointTy())
    return B.CreateUIToFP(Number, T);
  Value *Bits = B.CreateZExtOrTrunc(Number, B.getIntNTy(Width));
  if (Width > 8)
    Bits = B.CreateMul(Bits, B.getInt(APInt::getSplat(Width, APInt(8, 1))));
  return B.CreateBitCast(Bits, T);
}

/// An i8 that is odd in every other turn, and differs in 256 turns.
Value *Editor::counterOf(const Loop &L) {
  PHINode *&Counter = Counters[L.getHeader()];
  if (Counter)
    return Counter;
  B.SetInsertPoint(L.getHeader()->begin());
  Counter = B.CreatePHI(B.getInt8Ty(), 2, "turn");
  B.SetInsertPoint(L.getHeader()->getFirstInsertionPt());
  Value *Next = B.CreateAdd(Counter, B.getInt8(7), "turn.next");
  for (BasicBlock *From : predecessors(L.getHeader()))
    Counter->addIncoming(L.contains(From) ? Next : B.getInt8(0), From);
  return Counter;
}

void Editor::varyStores() {
  LoopInfo Loops{DominatorTree(*V.Program)};
  for (Instruction *Site : Sites) {
    auto *Store = dyn_cast<StoreInst>(Site);
    if (!Store || !hasBits(getLoadStoreType(Store)))
      continue;
    const Loop *L = Loops.getLoopFor(Store->getParent());
    Value *Counter = L ? counterOf(*L) : B.getInt8(0);
    B.SetInsertPoint(Store);
    Store->setOperand(
        0, pattern(getLoadStoreType(Store),
                   B.CreateAdd(Counter, B.getInt8(++Patterns % 256))));
  }
}

void Editor::prime(Type *T) {
  B.SetInsertPoint(V.Program->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument &A : V.Program->args())
    if (A.getType()->isPointerTy() && !A.use_empty())
      observe(B.CreateAlignedLoad(T, &A, Align(1), "first"));
}

/// Computes \p Wanted again if its own place is too late.
Value *Editor::availableHere(Value *Wanted, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(Wanted);
  if (!I || DominatorTree(*V.Program).dominates(I, &*B.GetInsertPoint()))
    return Wanted;
  if (Depth == 0 || isa<PHINode, AllocaInst>(I) || I->mayHaveSideEffects())
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(availableHere(Operand, Depth - 1)))
      return nullptr;
  Instruction *Copy = B.Insert(I->clone(), I->getName());
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  return Copy;
}

/// A plain load or store of the same bytes, with the same promises.
Instruction *Editor::accessLike(Instruction &Model, bool Write) {
  Value *Pointer = getLoadStorePointerOperand(&Model);
  Pointer = Pointer ? availableHere(Pointer) : nullptr;
  if (!Pointer)
    return nullptr;
  Type *T = getLoadStoreType(&Model);
  if (!hasBits(T))
    T = B.getIntNTy(Model.getDataLayout().getTypeStoreSizeInBits(T));
  Align Alignment = getLoadStoreAlignment(&Model);
  Instruction *Access = nullptr;
  if (Write)
    Access = B.CreateAlignedStore(pattern(T, B.getInt8(0x50 + ++Patterns % 64)),
                                  Pointer, Alignment);
  else
    Access = B.CreateAlignedLoad(T, Pointer, Alignment, "again");
  Access->setAAMetadata(Model.getAAMetadata());
  observe(Access);
  return Access;
}

bool Editor::reloadAroundStore(Instruction &Reader, Instruction &Writer,
                               Instruction &Place) {
  if (Place.isTerminator())
    return false;
  B.SetInsertPoint(Place.getNextNode());
  return accessLike(Reader, /*Write=*/false) &&
         accessLike(Writer, /*Write=*/true) &&
         accessLike(Reader, /*Write=*/false);
}

bool Editor::surroundCall(Instruction &Access, Instruction &Call, bool Reload) {
  B.SetInsertPoint(&Call);
  Instruction *First = accessLike(Access, /*Write=*/true);
  if (!First || Call.isTerminator())
    return false;
  observe(&Call);
  B.SetInsertPoint(Call.getNextNode());
  return accessLike(*First, /*Write=*/!Reload);
}

Argument *Editor::addArgument(Type *T, StringRef Name, uint64_t Bits,
                              ObjectId Home) {
  Function &Old = *V.Program;
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  Parameters.push_back(T);
  Function *New = Function::Create(
      FunctionType::get(Old.getReturnType(), Parameters, Old.isVarArg()),
      Old.getLinkage(), "", *V.Owner);
  New->copyAttributesFrom(&Old);
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  for (auto [From, To] : zip_first(Old.args(), New->args())) {
    From.replaceAllUsesWith(&To);
    To.takeName(&From);
  }
  Old.eraseFromParent();
  V.Program = New;
  V.Input.Arguments.push_back(
      {{APInt(New->getDataLayout().getTypeSizeInBits(T), Bits), Home}});
  Argument *Added = std::prev(New->arg_end());
  Added->setName(Name);
  return Added;
}

/// A counter that makes only two turns may have been reduced to two constants.
static void restoreCounters(const Loop &L, IRBuilder<> &B) {
  for (PHINode &Phi : L.getHeader()->phis()) {
    unsigned Back = Phi.getBasicBlockIndex(L.getLoopLatch());
    auto *First = dyn_cast<ConstantInt>(Phi.getIncomingValue(1 - Back));
    auto *Second = dyn_cast<ConstantInt>(Phi.getIncomingValue(Back));
    if (First && Second)
      Phi.setIncomingValue(Back, B.CreateAdd(&Phi, B.CreateSub(Second, First)));
  }
}

bool Editor::countLoops() {
  if (!V.Program->use_empty())
    return false;
  Argument *Turns = addArgument(B.getInt32Ty(), "turns", 16, NoObject);
  LoopInfo Loops{DominatorTree(*V.Program)};
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Latch = L->getLoopLatch();
    if (!L->isInnermost() || !Latch || !L->isLoopExiting(Latch) ||
        !isa<BranchInst>(Latch->getTerminator()) ||
        !L->getHeader()->hasNPredecessors(2))
      continue;
    auto *Branch = cast<BranchInst>(Latch->getTerminator());
    B.SetInsertPoint(L->getHeader()->begin());
    PHINode *Done = B.CreatePHI(B.getInt32Ty(), 2, "done");
    B.SetInsertPoint(Branch);
    Value *Next = B.CreateNUWAdd(Done, B.getInt32(1), "done.next");
    for (BasicBlock *From : predecessors(L->getHeader()))
      Done->addIncoming(From == Latch ? Next : B.getInt32(0), From);
    restoreCounters(*L, B);
    Branch->setCondition(B.CreateICmp(L->contains(Branch->getSuccessor(0))
                                          ? CmpInst::ICMP_ULT
                                          : CmpInst::ICMP_UGE,
                                      Next, Turns));
  }
  return !Turns->use_empty();
}

bool Editor::skipOddTurns(Instruction &Store) {
  LoopInfo Loops{DominatorTree(*V.Program)};
  const Loop *L = Loops.getLoopFor(Store.getParent());
  if (!L || !isa<StoreInst>(Store))
    return false;
  Value *Counter = counterOf(*L);
  B.SetInsertPoint(&Store);
  Value *Even = B.CreateIsNull(B.CreateAnd(Counter, 1), "even");
  Store.moveBefore(SplitBlockAndInsertIfThen(Even, Store.getIterator(),
                                             /*Unreachable=*/false)
                       ->getIterator());
  return true;
}

bool Editor::isolate(unsigned Position) {
  Argument &A = *V.Program->getArg(Position);
  if (!A.getType()->isPointerTy() || A.use_empty())
    return false;
  A.addAttr(Attribute::NoAlias);
  B.SetInsertPoint(V.Program->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.CreateStore(B.getInt8(0xa5), &A);
  for (BasicBlock &Block : *V.Program)
    if (isa<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(Block.getTerminator());
      observe(B.CreateLoad(B.getInt8Ty(), &A, "again"));
    }
  return true;
}

bool Editor::addCaller() {
  Function &Callee = *V.Program;
  if (!Callee.use_empty() || Callee.isVarArg())
    return false;
  V.Program = Function::Create(Callee.getFunctionType(), Callee.getLinkage(),
                               "", *V.Owner);
  V.Program->copyAttributesFrom(&Callee);
  V.Program->takeName(&Callee);
  Callee.setName("callee");
  Callee.addFnAttr(Attribute::NoInline);
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", V.Program));
  const SmallVector<Value *> Arguments(make_pointer_range(V.Program->args()));
  CallInst *Call = B.CreateCall(&Callee, Arguments);
  Call->setCallingConv(Callee.getCallingConv());
  Call->setAttributes(Callee.getAttributes());
  for (Value *A : Arguments)
    if (A->getType()->isPointerTy())
      observe(cast<Instruction>(B.CreateIsNull(A, "null")));
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return true;
}

bool Editor::addRival(Instruction &Stray, uint64_t Address) {
  Value *Pointer = getLoadStorePointerOperand(&Stray);
  auto Home = find_if(V.Input.Objects, [&](const Witness::Object &O) {
    return Address - O.Base < O.Size;
  });
  if (!Pointer || Home == V.Input.Objects.end() || !V.Program->use_empty())
    return false;

  Argument *Rival = addArgument(Pointer->getType(), "rival", Address,
                                Home - V.Input.Objects.begin() + 1);
  if (isa<StoreInst>(Stray)) {
    B.SetInsertPoint(&Stray);
    B.CreateStore(B.getInt8(0xa5), Rival);
    B.SetInsertPoint(Stray.getNextNode());
    observe(B.CreateLoad(B.getInt8Ty(), Rival, "again"));
    return true;
  }
  observe(&Stray);
  B.SetInsertPoint(Stray.getNextNode());
  B.CreateStore(B.getInt8(0xa5), Rival);
  Instruction *Again = B.Insert(Stray.clone(), "again");
  observe(Again);
  return true;
}

std::optional<Variant> Editor::finish(StringRef Change) {
  if (!Observed.empty())
    sumObserved();
  // What was added may do more than the function said that it does.
  V.Program->removeFnAttr(Attribute::Memory);
  V.Change = Change;
  if (verifyModule(*V.Owner))
    return std::nullopt;
  return std::move(V);
}

std::vector<Variant> variantsOf(const Function &F, const Finding &Found) {
  std::vector<Variant> All;
  All.push_back(Variant::copyOf(F, Found.Replay));
  auto Add = [&](StringRef Change, function_ref<bool(Editor &)> Edit) {
    Editor E(F, Found);
    if (Edit(E))
      if (std::optional<Variant> V = E.finish(Change))
        All.push_back(std::move(*V));
  };
  std::vector<const Instruction *> Sites = accessSites(F);
  SmallVector<uint64_t> At;
  for (const Fault &Each : Found.Faults)
    if (Each.Site < Sites.size())
      At.push_back(Each.Site);
  StringRef Symptom = symptomOf(Found.Cause);

  if (Symptom == "bounds" && At.size() == 1) {
    // The first byte that is outside the ranges.
    Span Bytes = Found.Faults[0].Bytes;
    while (Bytes.Low + 1 < Bytes.High &&
           any_of(Found.Ranges, [&](const Span &Range) {
             return Range.Low <= Bytes.Low && Bytes.Low < Range.High;
           }))
      ++Bytes.Low;
    Add("an access to the byte that strays",
        [&](Editor &E) { return E.addRival(*E.Sites[At[0]], Bytes.Low); });
  } else if (Symptom != "independence" && At.size() == 2) {
    for (auto [One, Other] :
         {std::pair(At[1], At[0]), std::pair(At[0], At[1])}) {
      if (isa<LoadInst, StoreInst>(Sites[Other])) {
        Add("a reload around a store", [&](Editor &E) {
          return E.reloadAroundStore(*E.Sites[One], *E.Sites[Other],
                                     *E.Sites[At[1]]);
        });
        continue;
      }
      for (bool Reload : {true, false})
        Add("accesses around the call", [&](Editor &E) {
          return E.surroundCall(*E.Sites[One], *E.Sites[Other], Reload);
        });
    }
  }

  if (Symptom == "miscompile" && Found.How != Shows::Value &&
      any_of(instructions(F), [](const Instruction &I) {
        return isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy();
      }))
    for (unsigned I = 0; I < std::min<size_t>(F.arg_size(), MaxIsolated); ++I)
      Add("a `noalias` argument that is stored and reloaded",
          [&](Editor &E) { return E.isolate(I); });

  Add("a sum of what is loaded", [](Editor &E) {
    E.observeAll();
    return true;
  });
  Add("distinct stored values and a sum of what is loaded", [](Editor &E) {
    E.observeAll();
    E.varyStores();
    return true;
  });
  auto Count = [](Editor &E) {
    E.observeAll();
    E.varyStores();
    return E.countLoops();
  };
  Add("a trip count, distinct stored values and a sum of what is loaded",
      Count);
  if (Symptom == "independence" && At.size() == 2 &&
      isa<StoreInst>(Sites[At[1]]))
    Add("a trip count, distinct stored values and a store in every other turn",
        [&](Editor &E) { return Count(E) && E.skipOddTurns(*E.Sites[At[0]]); });
  const auto Load = find_if(Sites, IsaPred<LoadInst>);
  if (Load != Sites.end() && Symptom != "bounds" && Symptom != "independence")
    Add("loads at the entry, distinct stored values and a sum of what is "
        "loaded",
        [&](Editor &E) {
          E.observeAll();
          E.varyStores();
          E.prime((*Load)->getType());
          return true;
        });
  return All;
}

std::vector<Variant> lastResortsOf(const Function &F, const Finding &Found) {
  std::vector<Variant> All;
  if (Found.How == Shows::Value)
    return All;
  auto Keep = [&](std::optional<Variant> V) {
    if (V)
      All.push_back(std::move(*V));
  };
  if (Editor E(F, Found); E.addCaller())
    Keep(E.finish("a caller"));
  // The output may wrongly promise that two accesses are apart.
  const size_t Paired = std::min(accessSites(F).size(), MaxPairedSites);
  for (const size_t One : seq(Paired))
    for (const size_t Other : seq(Paired))
      if (Editor E(F, Found);
          One != Other && E.reloadAroundStore(*E.Sites[One], *E.Sites[Other],
                                              *E.Sites[std::max(One, Other)]))
        Keep(E.finish("a reload around a store"));
  return All;
}

} // namespace ptrfuzz
