// Other accesses to a site's memory, and changes to its object.

#include "gen/edge/Edge.h"
#include "gen/parts/Parts.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::gen {

static int64_t elementSize(Builder &B) {
  return static_cast<int64_t>(B.layout().getTypeStoreSize(B.ElementTy));
}

/// An address that must, may or partly does alias \p Ptr.
static Value *overlapping(Builder &B, Value *Ptr) {
  switch (B.Rng.below(12)) {
  case 0:
  case 1: {
    const int64_t Size = elementSize(B);
    const int64_t Bytes =
        B.Rng.pick<int64_t>({1, -1, Size - 1, 1 - Size, Size / 2, Size, -Size});
    return plusBytes(B, Ptr, integer(B.indexType(), Bytes));
  }
  case 2:
    return neighbour(B, Ptr);
  case 3:
    return element(B, Ptr, B.parameter(B.indexType(), "k"));
  case 4:
    return B.parameter(B.PtrTy, "other");
  case 5: {
    Value *Other = B.parameter(B.PtrTy, "other");
    const unsigned Own = B.Rng.below(2);
    return fork(B, [&](unsigned N) { return N == Own ? Ptr : Other; });
  }
  case 6:
    return respell(B, Ptr);
  case 7:
    return B.loop() ? element(B, Ptr, index(B)) : handBack(B, Ptr);
  default:
    return Ptr;
  }
}

static void overlappingAccess(Builder &B, Value *Ptr, bool Write) {
  B.Weights.setRate(Ingredient::MixedWidths, 25);
  B.Weights.setRate(Ingredient::Unaligned, 100);
  onSomePath(B, [&] { access(B, overlapping(B, Ptr), Write); });
}

bool overlappingStore(Builder &B, const Site &S) {
  overlappingAccess(B, S.Ptr, /*Write=*/true);
  return true;
}

bool overlappingLoad(Builder &B, const Site &S) {
  overlappingAccess(B, S.Ptr, /*Write=*/false);
  return true;
}

/// The parameter that \p Ptr is based on, unless it stands for a copy.
static Argument *parameterUnder(Value *Ptr) {
  auto *A = dyn_cast<Argument>(getUnderlyingObject(Ptr));
  return A && A->getType() == Ptr->getType() && A->getParent() &&
                 !A->hasPointeeInMemoryValueAttr()
             ? A
             : nullptr;
}

namespace {
enum class Storage : uint8_t { Stack, Heap, Global, Private };
} // namespace

/// Puts an object of that kind in the place of the parameter under \p Ptr. The
/// result is null if there is none.
static Value *replaceObject(Builder &B, Value *Ptr, Storage Kind) {
  Argument *Old = parameterUnder(Ptr);
  const unsigned Space = B.PtrTy->getAddressSpace();
  if (!Old || (Kind == Storage::Heap && Space != 0) ||
      (Kind == Storage::Stack && Space != B.layout().getAllocaAddrSpace()))
    return nullptr;
  const bool Indexed = any_of(
      Old->users(), [](const User *U) { return !isa<LoadInst, StoreInst>(U); });
  const uint64_t Count =
      Indexed ? B.Rng.pick({8, 16, 64}) : B.Rng.pick({1, 1, 2, 8});
  Type *Ty = ArrayType::get(B.ElementTy, Count);
  Value *New = nullptr;
  if (Kind == Storage::Heap) {
    New = heapObject(B, Count);
  } else if (Kind == Storage::Stack) {
    New = B.at(&B.function().getEntryBlock().front(), [&] {
      AllocaInst *Object = B.CreateAlloca(Ty, nullptr, "local");
      Object->setAlignment(Align(16));
      B.CreateMemSet(Object, B.getInt8(B.Rng.below(2)),
                     B.layout().getTypeAllocSize(Ty), MaybeAlign());
      return Object;
    });
  } else {
    auto *Variable = new GlobalVariable(
        B.module(), Ty, /*isConstant=*/false,
        Kind == Storage::Private ? GlobalValue::InternalLinkage
                                 : GlobalValue::ExternalLinkage,
        Constant::getNullValue(Ty), "g", nullptr, GlobalValue::NotThreadLocal,
        Space);
    Variable->setAlignment(Align(16));
    New = Variable;
  }
  Old->replaceAllUsesWith(New);
  return New;
}

/// S.Ptr, after its object may have become one of that kind.
static Value *withStorage(Builder &B, const Site &S, Storage Kind) {
  // The new object must come first.
  if (B.cursor() == &B.function().getEntryBlock().front() && B.cursor() != S.At)
    B.moveTo(S.At);
  Value *New = replaceObject(B, S.Ptr, Kind);
  return New && isa<Argument>(S.Ptr) ? New : S.Ptr;
}

bool escapeThroughMemory(Builder &B, const Site &S) {
  // Only an object that is known to be apart loses anything by an escape.
  Value *Ptr = S.Ptr;
  if (!B.Rng.oneIn(4))
    Ptr = withStorage(B, S, B.Rng.pick({Storage::Stack, Storage::Heap}));
  Argument *Slot = B.addParameter(B.PtrTy, "slot");
  if (B.Rng.oneIn(2))
    B.addAttribute(Slot, Attribute::get(B.getContext(), Attribute::NoAlias));
  onSomePath(B, [&] { B.CreateAlignedStore(Ptr, Slot, Align(1)); });
  if (B.Rng.oneIn(3))
    return true;
  moveLaterInTime(B);
  Value *From = B.Rng.oneIn(2) ? Slot : B.addParameter(B.PtrTy, "slot");
  Value *Back = B.CreateAlignedLoad(B.PtrTy, From, Align(1), "escaped");
  access(B, Back, B.Rng.oneIn(2));
  return true;
}

bool freeTheObject(Builder &B, const Site &S) {
  Value *Object = getUnderlyingObject(withStorage(B, S, Storage::Heap));
  if (!isNoAliasCall(Object) || Object->getType() != B.getPtrTy())
    return false;
  // A second `free` at the end would leave no run without UB.
  for (User *U : make_early_inc_range(Object->users()))
    if (auto *Call = dyn_cast<CallInst>(U);
        Call && Call != B.cursor() && Call->getType()->isVoidTy() &&
        Call->hasFnAttr(Attribute::AllocKind))
      Call->eraseFromParent();
  if (B.Rng.oneIn(2))
    freeObject(B, Object);
  else
    guard(B, condition(B), [&] { freeObject(B, Object); });
  return true;
}

bool endTheLifetime(Builder &B, const Site &S) {
  auto *Object = dyn_cast<AllocaInst>(
      getUnderlyingObject(withStorage(B, S, Storage::Stack)));
  if (!Object)
    return false;
  if (none_of(Object->users(), IsaPred<LifetimeIntrinsic>))
    B.at(Object->getNextNode(), [&] { B.CreateLifetimeStart(Object); });
  onSomePath(B, [&] {
    B.CreateLifetimeEnd(Object);
    if (B.Rng.oneIn(2))
      B.CreateLifetimeStart(Object);
  });
  return true;
}

bool changeTheObject(Builder &B, const Site &S) {
  if (Argument *A = parameterUnder(S.Ptr);
      A && A->getAttributes().hasAttributes() && B.Rng.oneIn(2)) {
    const AttributeSet All = A->getAttributes();
    const Attribute Gone = B.Rng.pick(ArrayRef(All.begin(), All.end()));
    B.dropAttributes(A);
    for (const Attribute Each : All)
      if (Each != Gone)
        B.addAttribute(A, Each);
    return true;
  }
  return replaceObject(B, S.Ptr,
                       B.Rng.pick({Storage::Stack, Storage::Heap, Storage::Heap,
                                   Storage::Global, Storage::Private}));
}

/// The end of what \p At touches through \p Object, as far as it is constant.
static int64_t extentOf(Builder &B, Instruction &At, const Value *Object) {
  int64_t Size = elementSize(B);
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(&At))
    if (const std::optional<APInt> Length = Bulk->getLengthInBytes())
      Size = static_cast<int64_t>(Length->getLimitedValue(1 << 12));
  int64_t Offset = 0;
  const Value *Ptr = getLoadStorePointerOperand(&At);
  if (Ptr &&
      GetPointerBaseWithConstantOffset(Ptr, Offset, B.layout()) != Object)
    return Size * B.Rng.pick({1, 2, 4, 8, 16});
  return Size + std::clamp<int64_t>(Offset, 0, 1 << 12);
}

bool fitTheObject(Builder &B, const Site &S) {
  Argument *A = parameterUnder(S.Ptr);
  if (!A)
    return false;
  LLVMContext &Context = B.getContext();
  const int64_t Extent = extentOf(B, *S.At, A);
  const int64_t Bytes =
      std::max<int64_t>(1, Extent - B.Rng.pick<int64_t>({0, 1, 1, Extent / 2}));
  B.dropAttributes(A);
  B.addAttribute(
      A, B.Rng.oneIn(6)
             ? Attribute::getWithDereferenceableOrNullBytes(Context, Bytes)
             : Attribute::getWithDereferenceableBytes(Context, Bytes));
  if (!B.Rng.oneIn(3))
    B.addAttribute(A, Attribute::getWithAlignment(
                          Context, Align(B.Rng.pick({2, 16, 16}))));
  for (const Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::Writable})
    if (!B.Rng.oneIn(3))
      B.addAttribute(A, Attribute::get(Context, Kind));
  return true;
}

bool promiseOfParameters(Builder &B, const Site &) {
  LLVMContext &Context = B.getContext();
  const bool Sized = B.Rng.oneIn(2);
  bool Changed = false;
  for (Argument *A : B.parameters()) {
    if (!A->getType()->isPointerTy() || B.Rng.oneIn(5))
      continue;
    Changed |= !A->hasNoAliasAttr() || Sized;
    B.addAttribute(A, Attribute::get(Context, Attribute::NoAlias));
    if (!Sized)
      continue;
    B.addAttribute(A, Attribute::getWithDereferenceableBytes(
                          Context, B.Rng.pick({32, 256, 4096})));
    B.addAttribute(A, Attribute::getWithAlignment(Context, Align(16)));
    if (!A->onlyReadsMemory() && B.Rng.oneIn(2))
      B.addAttribute(A, Attribute::get(Context, Attribute::Writable));
  }
  return Changed;
}

bool makeObjectLocal(Builder &B, const Site &S) {
  return replaceObject(B, S.Ptr, B.Rng.pick({Storage::Stack, Storage::Heap}));
}

bool makeAccessesPlain(Builder &B, const Site &) {
  bool Changed = false;
  for (Instruction &I : instructions(B.function())) {
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isSimple()) {
      Load->setVolatile(false);
      Load->setAtomic(AtomicOrdering::NotAtomic);
      Changed = true;
    }
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && !Store->isSimple()) {
      Store->setVolatile(false);
      Store->setAtomic(AtomicOrdering::NotAtomic);
      Changed = true;
    }
  }
  return Changed;
}

bool shareAnAddress(Builder &B, const Site &S) {
  Instruction *Other = B.pickInstruction([&](Instruction &I) {
    const Value *Ptr = getLoadStorePointerOperand(&I);
    return Ptr && Ptr != S.Ptr && Ptr->getType() == B.PtrTy &&
           B.dominators().dominates(S.Ptr, &I);
  });
  if (Other)
    Other->setOperand(isa<StoreInst>(Other), S.Ptr);
  return Other;
}

} // namespace ptrfuzz::gen
