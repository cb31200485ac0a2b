#include "subject/pointsto/Sets.h"
#include "ir/Markers.h"
#include "ir/semantics/Calls.h"
#include "subject/Adapters.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace ptrfuzz {

/// Each access is held against so many before it, so that time stays linear.
static constexpr size_t MaxPartners = 48;

static bool allocates(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return isa<AllocaInst, GlobalObject>(V) ||
         (Call && isAllocation(classify(*Call, Call->getCalledFunction())));
}

static std::vector<Value *> pointersOf(Module &M) {
  std::vector<Value *> All;
  for (GlobalVariable &G : M.globals())
    if (!G.getName().starts_with("llvm."))
      All.push_back(&G);
  for (Function &F : M) {
    if (F.hasAddressTaken())
      All.push_back(&F);
    if (F.isDeclaration())
      continue;
    append_range(All, make_pointer_range(F.args()));
    append_range(All, make_pointer_range(instructions(F)));
  }
  erase_if(All, [](const Value *V) { return !V->getType()->isPointerTy(); });
  return All;
}

std::vector<NamedPointer> namePointers(Module &Own, Module &Sent,
                                       uint64_t &Next) {
  std::vector<NamedPointer> Named;
  for (const auto [Mine, Theirs] : zip(pointersOf(Own), pointersOf(Sent))) {
    const bool IsObject = allocates(*Mine);
    // The name of a declaration, and of `main`, has a meaning.
    if (const auto *G = dyn_cast<GlobalValue>(Mine);
        !G || !(G->isDeclaration() || G->getName() == "main"))
      Theirs->setName((IsObject ? "object." : "pointer.") + Twine(Next++));
    Named.push_back({Mine, Theirs->getName().str(), IsObject});
  }
  return Named;
}

void addMain(Module &M, ArrayRef<const Function *> Entries) {
  IRBuilder<> B(M.getContext());
  Function *Main = Function::Create(FunctionType::get(B.getInt32Ty(), false),
                                    Function::ExternalLinkage, "main", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Main));
  for (const Function *Entry : Entries) {
    SmallVector<Value *> Arguments;
    for (const Argument &A : Entry->args())
      Arguments.push_back(B.CreateLoad(
          A.getType(),
          M.getOrInsertGlobal("input", ArrayType::get(B.getInt64Ty(), 0)),
          /*isVolatile=*/true));
    B.CreateCall(const_cast<Function *>(Entry), Arguments)
        ->setCallingConv(Entry->getCallingConv());
  }
  B.CreateRet(B.getInt32(0));
}

/// The first place at which \p Pointer has its value, if there is such a place.
static std::optional<BasicBlock::iterator> placeOf(Value &Pointer,
                                                   Function &Entry) {
  if (auto *A = dyn_cast<Argument>(&Pointer))
    return A->getParent()->front().begin();
  auto *I = dyn_cast<Instruction>(&Pointer);
  if (!I)
    return Entry.front().begin();
  if (const auto *Call = dyn_cast<CallBase>(I);
      Call && (Call->isMustTailCall() || Call->isTerminator()))
    return std::nullopt;
  return I->getInsertionPointAfterDef();
}

/// Two such accesses of one size overlap only if their pointers are equal.
static std::optional<uint64_t> alignedSize(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || !getLoadStoreType(&I)->isIntOrPtrTy())
    return std::nullopt;
  const uint64_t Size =
      I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  if (getLoadStoreAlignment(&I).value() < Size)
    return std::nullopt;
  return Size;
}

namespace {
class Writer {
public:
  Writer(Answer &A, ArrayRef<NamedPointer> Pointers, const PointsToSets &Sets)
      : A(A), Pointers(Pointers), Sets(Sets), B(A.Result->getContext()) {
    for (const NamedPointer &P : Pointers) {
      ByValue[P.Itself] = &P;
      if (P.IsObject)
        Objects.push_back(&P);
    }
  }

  void writeSets();
  void writeCallees();
  void writePairs();
  void writeObjects();

private:
  /// Returns the size of the set.
  size_t writeSet(Marker Kind, Value *Pointer,
                  function_ref<bool(StringRef Object)> Has,
                  StringRef Text = "");
  void writeNarrowing(const NamedPointer &P);
  /// Whether their sets say already that the two are apart.
  bool shareNoObject(const NamedPointer &One, const NamedPointer &Other) const;

  Answer &A;
  ArrayRef<NamedPointer> Pointers;
  const PointsToSets &Sets;
  IRBuilder<> B;
  DenseMap<const Value *, const NamedPointer *> ByValue;
  std::vector<const NamedPointer *> Objects;
  DenseMap<const NamedPointer *, BitVector> Members;
};
} // namespace

size_t Writer::writeSet(Marker Kind, Value *Pointer,
                        function_ref<bool(StringRef)> Has, StringRef Text) {
  SmallVector<Value *> Operands = {Pointer};
  for (const auto [Number, Object] : enumerate(Objects))
    if (Has(Object->Name))
      Operands.push_back(B.getInt32(Number));
  emitMarker(B, Kind, Operands, Text);
  A.What = Answer::Kind::Claims;
  return Operands.size() - 1;
}

/// What a later stage has taken out of a set is a claim of its own, so that the
/// bugs of the first stage are not taken for those of the later one.
void Writer::writeNarrowing(const NamedPointer &P) {
  const PointsToSets *First = Sets.FirstStage.get();
  auto IsKept = [&](StringRef Object) {
    return Sets.mayPointTo(P.Name, Object) ||
           !First->mayPointTo(P.Name, Object);
  };
  if (First && First->knows(P.Name) &&
      !all_of(Objects,
              [&](const NamedPointer *O) { return IsKept(O->Name); })) {
    writeSet(Marker::PointsTo, P.Itself, IsKept, "the last stage");
    addFeature(A, "narrowed", P.Itself->getValueID());
  }
}

void Writer::writeSets() {
  for (const NamedPointer &P : Pointers) {
    const auto Place = placeOf(*P.Itself, *A.Result);
    if (!Place || !Sets.knows(P.Name))
      continue;
    BitVector &Own = Members[&P];
    B.SetInsertPoint(*Place);
    writeNarrowing(P);
    const size_t Size =
        writeSet(Marker::PointsTo, P.Itself, [&](StringRef Object) {
          Own.push_back(Sets.mayPointTo(P.Name, Object));
          return Own.back();
        });
    addFeature(A, "set", P.Itself->getValueID(), bucket(Size));
  }
}

void Writer::writeCallees() {
  for (const NamedPointer &P : Pointers) {
    const auto Targets = Sets.Callees.find(P.Name);
    if (Targets == Sets.Callees.end())
      continue;
    for (User *U : to_vector(P.Itself->users()))
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledOperand() == P.Itself) {
        B.SetInsertPoint(Call);
        const size_t Size =
            writeSet(Marker::Callee, P.Itself, [&](StringRef Object) {
              return is_contained(Targets->second, Object);
            });
        addFeature(A, "callees", bucket(Size));
      }
  }
}

bool Writer::shareNoObject(const NamedPointer &One,
                           const NamedPointer &Other) const {
  return Members.contains(&One) && Members.contains(&Other) &&
         !Members.at(&One).anyCommon(Members.at(&Other));
}

void Writer::writePairs() {
  struct Site {
    Instruction *Access;
    const NamedPointer *Pointer;
    uint64_t Size;
  };
  std::vector<Site> Sites;
  for (Function &F : *A.Owner)
    for (Instruction &I : instructions(F))
      if (const std::optional<uint64_t> Size = alignedSize(I))
        if (const NamedPointer *P =
                ByValue.lookup(getLoadStorePointerOperand(&I)))
          Sites.push_back({&I, P, *Size});

  BitVector Named(Sites.size());
  auto Name = [&](size_t Index) {
    if (!Named[Index]) {
      Named.set(Index);
      B.SetInsertPoint(Sites[Index].Access);
      emitMarker(B, Marker::Site, B.getInt32(Index));
    }
    return B.getInt32(Index);
  };
  for (const auto [Index, Own] : enumerate(Sites)) {
    SmallVector<Value *> Operands;
    for (size_t I = Index - std::min(Index, MaxPartners); I < Index; ++I)
      if (const Site &Other = Sites[I];
          Own.Size == Other.Size &&
          (isa<StoreInst>(Own.Access) || isa<StoreInst>(Other.Access)) &&
          !shareNoObject(*Own.Pointer, *Other.Pointer) &&
          Sets.areApart(Own.Pointer->Name, Other.Pointer->Name))
        Operands.push_back(Name(I));
    if (Operands.empty())
      continue;
    Operands.insert(Operands.begin(), Name(Index));
    B.SetInsertPoint(Own.Access);
    emitMarker(B, Marker::NoAlias, Operands);
    A.What = Answer::Kind::Claims;
    addFeature(A, "apart", bucket(Operands.size()));
  }
}

/// These come last, and so stand ahead of the other markers.
void Writer::writeObjects() {
  for (const auto [Number, Object] : enumerate(Objects)) {
    // The number must exist, even if no run can give an object that name.
    const auto Place = placeOf(*Object->Itself, *A.Result);
    B.SetInsertPoint(Place.value_or(A.Result->front().begin()));
    emitMarker(B, Marker::Object,
               {B.getInt32(Number),
                Place ? Object->Itself
                      : Constant::getNullValue(Object->Itself->getType())});
  }
  B.SetInsertPoint(A.Result->front().begin());
  emitMarker(B, Marker::Closed, {});
}

void writeSets(Answer &A, ArrayRef<NamedPointer> Pointers,
               const PointsToSets &Sets) {
  Writer Markers(A, Pointers, Sets);
  Markers.writeSets();
  Markers.writeCallees();
  Markers.writePairs();
  if (A.What == Answer::Kind::Claims)
    Markers.writeObjects();
}

} // namespace ptrfuzz
