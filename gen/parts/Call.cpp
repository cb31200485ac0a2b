// Calls to functions that a program only declares.

#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// The declaration of that name, which is made if it is missing or has another
/// type.
static Function *declare(Builder &B, const Twine &Name, FunctionType *Ty,
                         function_ref<void(Function &)> Describe) {
  Function *F = B.module().getFunction(Name.str());
  if (F && F->getFunctionType() == Ty && F->isDeclaration())
    return F;
  F = Function::Create(Ty, Function::ExternalLinkage, Name, B.module());
  F->setDoesNotThrow();
  Describe(*F);
  return F;
}

/// Calls a function that may do anything, and limits only what this call does
/// with \p Ptr and keeps of it.
static void lend(Builder &B, Value *Ptr) {
  auto *Ty = FunctionType::get(B.getVoidTy(), B.PtrTy, false);
  CallInst *Call = B.CreateCall(declare(B, "borrow", Ty,
                                        [&](Function &New) {
                                          if (B.Rng.oneIn(2))
                                            New.setWillReturn();
                                        }),
                                Ptr);
  if (!B.Rng.oneIn(4))
    Call->addParamAttr(0,
                       B.Rng.pick({Attribute::ReadOnly, Attribute::ReadOnly,
                                   Attribute::WriteOnly, Attribute::ReadNone}));
  if (B.Rng.oneIn(2))
    Call->addParamAttr(
        0, Attribute::getWithCaptureInfo(
               B.getContext(),
               B.Rng.pick({CaptureComponents::None, CaptureComponents::Address,
                           CaptureComponents::Provenance})));
  if (B.Rng.oneIn(4))
    Call->setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
}

static void passByValue(Builder &B, Value *Ptr, uint64_t Size) {
  AttrBuilder Copy(B.getContext());
  Copy.addByValAttr(ArrayType::get(B.getInt8Ty(), Size)).addAlignmentAttr(1);
  Function *F = declare(B, "take_copy" + Twine(Size),
                        FunctionType::get(B.getVoidTy(), B.PtrTy, false),
                        [&](Function &New) { New.addParamAttrs(0, Copy); });
  B.CreateCall(F, Ptr)->addParamAttrs(0, Copy);
}

void bufferCall(Builder &B, Value *Ptr, uint64_t Size, bool Writes) {
  if (B.Rng.oneIn(4))
    return Writes || B.Rng.oneIn(2) ? lend(B, Ptr) : passByValue(B, Ptr, Size);
  auto *Ty = FunctionType::get(B.getVoidTy(), B.PtrTy, false);
  Function *F =
      declare(B, Writes ? "fill_buffer" : "use_buffer", Ty, [&](Function &New) {
        New.addParamAttr(0, Attribute::getWithCaptureInfo(B.getContext(),
                                                          CaptureInfo::none()));
        if (!Writes)
          New.addParamAttr(0, Attribute::ReadOnly);
        if (B.Rng.oneIn(2))
          New.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
        if (B.Rng.oneIn(2))
          New.setWillReturn();
      });
  CallInst *Call = B.CreateCall(F, Ptr);
  if (B.Rng.oneIn(2))
    Call->addParamAttr(0, Attribute::NoAlias);
  if (B.wants(Ingredient::Dereferenceable))
    Call->addDereferenceableParamAttr(0, Size);
}

namespace {
struct Opaque {
  StringRef Name;
  MemoryEffects Effects;
  bool TakesPointer;
  bool Returns;
};
} // namespace

static Opaque readArg() {
  return {"read_arg", MemoryEffects::argMemOnly(ModRefInfo::Ref), true, true};
}

/// One that only reads yields a number.
static Value *callOpaque(Builder &B, const Opaque &C,
                         ArrayRef<Value *> Arguments) {
  const bool HasResult = C.Effects.getModRef() == ModRefInfo::Ref;
  auto *Ty = FunctionType::get(
      HasResult ? B.getInt32Ty() : B.getVoidTy(),
      SmallVector<Type *, 1>(Arguments.size(), B.PtrTy), false);
  Function *F = declare(B, C.Name, Ty, [&](Function &New) {
    if (C.Effects != MemoryEffects::unknown())
      New.setMemoryEffects(C.Effects);
    if (C.Returns)
      New.setWillReturn();
  });
  return B.CreateCall(F, Arguments, HasResult ? "v" : "");
}

void opaqueCall(Builder &B, bool UseMemory) {
  if (UseMemory && B.Rng.oneIn(5))
    return lend(B, address(B));
  const Opaque Pure{"may_not_return", MemoryEffects::none(), false, false};
  const Opaque Impure[] = {
      {"clobber", MemoryEffects::unknown(), false, false},
      {"escape", MemoryEffects::unknown(), true, true},
      {"read_any", MemoryEffects::readOnly(), false, true},
      readArg(),
      {"write_arg", MemoryEffects::argMemOnly(ModRefInfo::Mod), true, true},
      {"update_hidden", MemoryEffects::inaccessibleMemOnly(), false, false}};
  // A second call of one function may be redundant.
  const Opaque *Old = find_if(
      Impure, [&](const Opaque &C) { return B.module().getFunction(C.Name); });
  const bool Again = Old != std::end(Impure) && B.Rng.oneIn(2);
  const Opaque &C = !UseMemory ? Pure : Again ? *Old : B.Rng.pick(Impure);
  if (C.TakesPointer)
    callOpaque(B, C, address(B));
  else
    callOpaque(B, C, {});
}

Value *readByCall(Builder &B, Value *Ptr) {
  return callOpaque(B, readArg(), Ptr);
}

Value *handBack(Builder &B, Value *Ptr) {
  if (B.Rng.oneIn(2))
    return B.CreateLaunderInvariantGroup(Ptr);
  auto *Ty = FunctionType::get(B.PtrTy, B.PtrTy, false);
  Function *F = declare(B, "hand_back", Ty, [&](Function &New) {
    New.addParamAttr(0, Attribute::Returned);
    New.setWillReturn();
    New.setMemoryEffects(B.Rng.pick({MemoryEffects::none(),
                                     MemoryEffects::argMemOnly(ModRefInfo::Ref),
                                     MemoryEffects::unknown()}));
  });
  return B.CreateCall(F, Ptr, "handed");
}

/// Declares a function of the C library as `inferattrs` would.
static Function *allocator(Builder &B, StringRef Name, AllocFnKind Kind,
                           ArrayRef<Type *> Parameters) {
  const bool Frees = Kind == AllocFnKind::Free;
  auto *Ty =
      FunctionType::get(Frees ? B.getVoidTy() : B.PtrTy, Parameters, false);
  return declare(B, Name, Ty, [&](Function &New) {
    AttrBuilder Facts(B.getContext());
    Facts.addAllocKindAttr(Kind).addAttribute("alloc-family", "malloc");
    New.setWillReturn();
    if (Frees) {
      New.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
      New.addParamAttr(0, Attribute::AllocatedPointer);
      New.addParamAttr(0, Attribute::getWithCaptureInfo(B.getContext(),
                                                        CaptureInfo::none()));
    } else {
      New.setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
      New.addRetAttr(Attribute::NoAlias);
      Facts.addAllocSizeAttr(0, Parameters.size() > 1 ? std::optional(1)
                                                      : std::nullopt);
    }
    New.addFnAttrs(Facts);
  });
}

Value *heapObject(Builder &B, uint64_t Elements) {
  Type *Word = B.indexType();
  Value *Size =
      integer(Word, B.layout().getTypeAllocSize(B.ElementTy) * Elements);
  return B.at(&B.function().getEntryBlock().front(), [&] {
    if (B.Rng.oneIn(2))
      return B.CreateCall(allocator(B, "calloc",
                                    AllocFnKind::Alloc | AllocFnKind::Zeroed,
                                    {Word, Word}),
                          {integer(Word, 1), Size}, "heap");
    CallInst *Object = B.CreateCall(
        allocator(B, "malloc", AllocFnKind::Alloc | AllocFnKind::Uninitialized,
                  Word),
        Size, "heap");
    B.CreateMemSet(Object, B.getInt8(B.Rng.below(2)), Size, MaybeAlign());
    return Object;
  });
}

void freeObject(Builder &B, Value *Object) {
  B.CreateCall(allocator(B, "free", AllocFnKind::Free, Object->getType()),
               Object);
}

} // namespace ptrfuzz::gen
