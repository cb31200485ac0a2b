// Where the pointers of a whole program come from.

#include "gen/program/Body.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::gen {

static constexpr unsigned MaxDepth = 3;

std::optional<Body::Pointer>
Body::pickPointer(function_ref<bool(const Pointer &)> Accept) {
  SmallVector<Pointer> Found;
  copy_if(Scope, std::back_inserter(Found), Accept);
  if (Found.empty())
    return std::nullopt;
  return Rng.pick(Found);
}

Body::Pointer Body::loadPointer(Pointer Slot) {
  Value *Loaded = CreateLoad(getPtrTy(), Slot.Itself, "p");
  return keep({Loaded, Slot.Pointee->Parts[0], Slot.Local});
}

/// Unless it is \p Exact, it may be any element of an array.
Body::Pointer Body::memberOf(Pointer Whole, unsigned Index, bool Exact) {
  const Layout &L = *Whole.Pointee;
  const DataLayout &DL = W.M.getDataLayout();
  Pointer Part{Whole.Itself, L.member(Index), Whole.Local};
  const auto Flags = Rng.oneIn(6) && !isa<Constant>(Whole.Itself)
                         ? GEPNoWrapFlags::none()
                         : GEPNoWrapFlags::inBounds();
  auto Address = [&](Type *Ty, Value *Base, ArrayRef<Value *> Indices) {
    return isa<Constant>(Base) && all_of(Indices, IsaPred<Constant>) &&
                   W.wants(Trait::ConstantAddresses, 70)
               ? ConstantExpr::getGetElementPtr(Ty, cast<Constant>(Base),
                                                Indices, Flags)
               : CreateGEP(Ty, Base, Indices, "at", Flags);
  };
  const bool IsArray = L.What == Layout::Array;
  Value *Number = IsArray ? getInt64(Index) : getInt32(Index);
  if (IsArray && !Exact && W.wants(Trait::VariableIndices, 60))
    Number = CreateAnd(number(), 1, "i");
  else if (Index == 0 && W.wants(Trait::BareFirstMembers, 60))
    return Part;
  if (isa<Constant>(Number) && W.wants(Trait::ByteOffsets, 70))
    Part.Itself = Address(
        getInt8Ty(), Whole.Itself,
        getInt64(DL.getIndexedOffsetInType(L.Ty, {getInt64(0), Number})));
  else if (IsArray && W.wants(Trait::PointerSteps, 60))
    Part.Itself = Address(
        Part.Pointee->Ty,
        Rng.oneIn(2) ? Whole.Itself
                     : Address(L.Ty, Whole.Itself, {getInt64(0), getInt64(0)}),
        Number);
  else if (isa<Constant>(Number) && Part.Pointee->What == Layout::Pointer &&
           W.wants(Trait::OtherViews, 50))
    // As through another member of a union.
    Part.Itself = Address(
        StructType::get(
            ArrayType::get(
                getInt32Ty(),
                DL.getIndexedOffsetInType(L.Ty, {getInt64(0), Number}) / 4),
            getPtrTy()),
        Whole.Itself, {getInt64(0), getInt32(1)});
  else
    Part.Itself = Address(L.Ty, Whole.Itself, {getInt64(0), Number});
  return Part;
}

/// The same pointer in other words.
Body::Pointer Body::disguise(Pointer P) {
  if (P.Pointee->isAggregate() && W.wants(Trait::Containers, 40)) {
    // From a member back to what contains it.
    const unsigned Index = P.Pointee->size() - 1;
    const int64_t Offset = W.M.getDataLayout().getIndexedOffsetInType(
        P.Pointee->Ty, {getInt64(0), getInt32(Index)});
    Type *Unit =
        Offset % 8 || Rng.oneIn(2) ? getInt8Ty() : cast<Type>(getPtrTy());
    P.Itself = CreateInBoundsGEP(
        Unit, memberOf(P, Index, /*Exact=*/true).Itself,
        getInt64(-Offset / (Unit->isPointerTy() ? 8 : 1)), "whole");
  } else if (W.wants(Trait::IntegerCasts, 25)) {
    P.Itself = CreateIntToPtr(CreatePtrToInt(P.Itself, getInt64Ty(), "bits"),
                              getPtrTy(), "p");
  } else if (P.Pointee->What != Layout::Code &&
             W.wants(Trait::Identities, 25)) {
    switch (Rng.below(3)) {
    case 0:
      P.Itself = CreateFreeze(P.Itself, "p");
      break;
    case 1:
      P.Itself = CreateLaunderInvariantGroup(P.Itself);
      break;
    default:
      P.Itself = CreateIntrinsic(Intrinsic::ptrmask, {getPtrTy(), getInt64Ty()},
                                 {P.Itself, getInt64(-4)}, {}, "p");
    }
  }
  return P;
}

void Body::initialize(Pointer Object) {
  const Layout &L = *Object.Pointee;
  if (L.What == Layout::Int)
    CreateStore(getInt32(Rng.below(8)), Object.Itself);
  else if (L.What == Layout::Pointer)
    CreateStore(pointerTo(L.Parts[0], !Object.Local).Itself, Object.Itself);
  else
    for (const unsigned I : seq(L.size()))
      initialize(memberOf(Object, I, /*Exact=*/true));
}

Value *Body::allocate(const Layout *L) {
  auto Call = [&](StringRef Name, ArrayRef<Value *> Arguments) {
    SmallVector<Type *, 2> Types(
        map_range(Arguments, std::mem_fn(&Value::getType)));
    FunctionCallee Callee = W.M.getOrInsertFunction(
        Name, FunctionType::get(getPtrTy(), Types, false));
    // Passes know an allocator by what `inferattrs` says of it.
    if (auto *F = cast<Function>(Callee.getCallee());
        W.Open && Name != "realloc") {
      AttrBuilder Facts(Context);
      Facts.addAllocKindAttr(AllocFnKind::Alloc |
                             (Name == "calloc" ? AllocFnKind::Zeroed
                                               : AllocFnKind::Uninitialized));
      Facts.addAttribute("alloc-family", "malloc");
      Facts.addAllocSizeAttr(0, Name == "calloc" ? std::optional(1)
                                                 : std::nullopt);
      Facts.addAttribute(Attribute::NoUnwind)
          .addAttribute(Attribute::WillReturn);
      F->addFnAttrs(Facts.addMemoryAttr(MemoryEffects::inaccessibleMemOnly()));
      F->addRetAttr(Attribute::NoAlias);
    }
    return CreateCall(Callee, Arguments, "heap");
  };
  const uint64_t Size = W.M.getDataLayout().getTypeAllocSize(L->Ty);
  Value *Block = Rng.oneIn(4) ? Call("calloc", {getInt64(1), getInt64(Size)})
                              : Call("malloc", getInt64(Size));
  if (Depth >= MaxDepth || !W.wants(Trait::Realloc, 60))
    return Block;
  // Nothing that it holds can point to it, since it is not in scope yet.
  initialize({Block, L});
  return Call("realloc", {Block, getInt64(2 * Size)});
}

/// A global that is null until it gets its one block, as a cache is.
Body::Pointer Body::fromLazyGlobal(const Layout *L) {
  auto *Home =
      new GlobalVariable(W.M, getPtrTy(), false, GlobalValue::InternalLinkage,
                         Constant::getNullValue(getPtrTy()), "lazy");
  auto Set = [&] {
    if (Rng.oneIn(3)) {
      CreateStore(W.globalOf(L), Home);
      return;
    }
    Value *Block = allocate(L);
    CreateStore(Block, Home);
    initialize({Rng.oneIn(2) ? Block : CreateLoad(getPtrTy(), Home, "p"), L});
  };
  if (Rng.oneIn(2))
    Set();
  else
    branch(CreateIsNull(CreateLoad(getPtrTy(), Home, "p"), "unset"), Set);
  return keep({CreateLoad(getPtrTy(), Home, "p"), L});
}

Body::Pointer Body::newObject(const Layout *L, bool Lasting) {
  Lasting &= !IsEntry || W.Open;
  if (L->What == Layout::Code || Depth > MaxDepth ||
      W.wants(Trait::Globals, Lasting ? 70 : 40) ||
      (Lasting && !W.has(Trait::Heap)))
    return keep({W.globalOf(L), L});
  if (W.wants(Trait::LazyGlobals, 30))
    return fromLazyGlobal(L);
  Pointer New{nullptr, L};
  if (Lasting || W.wants(Trait::Heap, 50)) {
    New.Itself = allocate(L);
    if (cast<CallInst>(New.Itself)->getCalledFunction()->getName() == "realloc")
      return keep(New);
  } else {
    const InsertPointGuard Here(*this);
    if (!W.wants(Trait::LateAllocas, 70))
      SetInsertPoint(&Own.F->front(), Own.F->front().begin());
    New.Itself =
        L->What == Layout::Array && W.wants(Trait::CountedAllocas, 70)
            ? CreateAlloca(L->Parts[0]->Ty, getInt32(L->size()), "local")
            : CreateAlloca(L->Ty, nullptr, "local");
    New.Local = true;
  }
  // Nothing may read it until it is set.
  initialize(New);
  return keep(New);
}

std::optional<Body::Pointer> Body::derive(const Layout *L, bool Lasting) {
  const Layout *Slot = W.pointerTo(L);
  if (Slot && Rng.percent(55))
    return loadPointer(pointerTo(Slot, Lasting));
  if (W.wants(Trait::Selects, 30)) {
    const Pointer One = pointerTo(L, Lasting);
    const Pointer Other = pointerTo(L, Lasting);
    return keep({CreateSelect(condition(), One.Itself, Other.Itself, "either"),
                 L, One.Local || Other.Local});
  }
  const Layout *Outer = W.pickLayout([&](const Layout &Each) {
    return Each.isAggregate() && is_contained(Each.Parts, L);
  });
  if (!Outer)
    return std::nullopt;
  const Pointer Whole = pointerTo(Outer, Lasting);
  unsigned Index = Rng.below(Outer->size());
  while (Outer->member(Index) != L)
    Index = (Index + 1) % Outer->size();
  return keep(memberOf(Whole, Index));
}

Body::Pointer Body::pointerTo(const Layout *L, bool Lasting) {
  const SaveAndRestore Deeper(Depth, Depth + 1);
  Lasting &= !Rng.oneIn(20);
  std::optional<Pointer> Found;
  if (Depth > MaxDepth || Rng.percent(45))
    Found = pickPointer([&](const Pointer &P) {
      return P.Pointee == L && (!Lasting || !P.Local || (IsEntry && !W.Open));
    });
  if (!Found && Depth <= MaxDepth && Rng.percent(Depth == 1 ? 75 : 45))
    Found = derive(L, Lasting);
  return disguise(Found ? *Found : newObject(L, Lasting));
}

} // namespace ptrfuzz::gen
