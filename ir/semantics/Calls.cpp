#include "ir/semantics/Calls.h"
#include "ir/Layout.h"
#include "ir/semantics/LibraryNames.h"
#include "ir/semantics/Math.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace ptrfuzz {

Intrinsic::ID intrinsicFor(const Function &Callee) {
  StringRef Name = Callee.getName();
  if (is_contained<StringRef>({"abs", "labs", "llabs"}, Name))
    return Intrinsic::abs;
  static constexpr std::pair<StringLiteral, Intrinsic::ID> OfDoubles[] = {
      {"ceil", Intrinsic::ceil},           {"copysign", Intrinsic::copysign},
      {"fabs", Intrinsic::fabs},           {"floor", Intrinsic::floor},
      {"fmax", Intrinsic::maxnum},         {"fmin", Intrinsic::minnum},
      {"nearbyint", Intrinsic::nearbyint}, {"rint", Intrinsic::rint},
      {"round", Intrinsic::round},         {"roundeven", Intrinsic::roundeven},
      {"trunc", Intrinsic::trunc}};
  for (auto [Stem, ID] : OfDoubles)
    if (StringRef Rest = Name; Rest.consume_front(Stem) &&
                               is_contained<StringRef>({"", "f", "l"}, Rest))
      return ID;
  return Intrinsic::not_intrinsic;
}

bool isOnlyTested(const CallBase &Call, bool Ordered) {
  return all_of(Call.users(), [&](const User *U) {
    const auto *Compare = dyn_cast<ICmpInst>(U);
    const auto *Zero =
        Compare ? dyn_cast<Constant>(Compare->getOperand(1)) : nullptr;
    return Zero && Zero->isNullValue() && (Ordered || Compare->isEquality());
  });
}

bool locatesErrno(const CallBase &Call) {
  return is_contained<StringRef>(
      {"__errno_location", "__errno", "___errno", "__error", "_errno"},
      Call.getCalledOperand()->getName());
}

/// Whether a library function is to be taken for any other of that name.
static bool isNoBuiltin(const CallBase &Call, const Function &Callee) {
  const Function &Caller = *Call.getFunction();
  return Call.isNoBuiltin() || Caller.hasFnAttribute("no-builtins") ||
         Caller.hasFnAttribute(("no-builtin-" + Callee.getName()).str());
}

static std::optional<CallKind> classifyLibrary(const Function &Callee) {
  LibFunc Which;
  if (!libraryNames().getLibFunc(Callee, Which))
    return std::nullopt;
  switch (Which) {
  case LibFunc_malloc:
  case LibFunc_Znwm:
  case LibFunc_Znam:
  case LibFunc_Znwj:
  case LibFunc_Znaj:
  case LibFunc_ZnwmRKSt9nothrow_t:
  case LibFunc_ZnamRKSt9nothrow_t:
  case LibFunc_ZnwmSt11align_val_t:
  case LibFunc_ZnamSt11align_val_t:
    return CallKind::Malloc;
  case LibFunc_calloc:
    return CallKind::Calloc;
  case LibFunc_realloc:
    return CallKind::Realloc;
  case LibFunc_aligned_alloc:
    return CallKind::AlignedAlloc;
  case LibFunc_free:
  case LibFunc_ZdlPv:
  case LibFunc_ZdaPv:
  case LibFunc_ZdlPvm:
  case LibFunc_ZdaPvm:
  case LibFunc_ZdlPvSt11align_val_t:
  case LibFunc_ZdaPvSt11align_val_t:
  case LibFunc_ZdlPvmSt11align_val_t:
  case LibFunc_ZdaPvmSt11align_val_t:
    return CallKind::Free;
  case LibFunc_memcmp:
    return CallKind::Memcmp;
  case LibFunc_bcmp:
    return CallKind::Bcmp;
  case LibFunc_memchr:
  case LibFunc_memcpy:
  case LibFunc_memmove:
  case LibFunc_mempcpy:
  case LibFunc_memset:
  case LibFunc_stpcpy:
  case LibFunc_strcat:
  case LibFunc_strchr:
  case LibFunc_strcmp:
  case LibFunc_strcpy:
  case LibFunc_strcspn:
  case LibFunc_strdup:
  case LibFunc_strlen:
  case LibFunc_strncat:
  case LibFunc_strncmp:
  case LibFunc_strncpy:
  case LibFunc_strnlen:
  case LibFunc_strpbrk:
  case LibFunc_strrchr:
  case LibFunc_strspn:
  case LibFunc_strstr:
    return CallKind::String;
  case LibFunc_printf:
  case LibFunc_puts:
    return CallKind::Harmless;
  default:
    if (intrinsicFor(Callee) != Intrinsic::not_intrinsic)
      return CallKind::Arithmetic;
    if (mathFunction(Callee))
      return CallKind::Math;
    return any_of(Callee.getFunctionType()->subtypes(),
                  [](const Type *T) { return T->isPointerTy(); })
               ? CallKind::Builtin
               : CallKind::Harmless;
  }
}

/// For a function that its attributes alone declare to be an allocator.
static CallKind classifyAllocator(const CallBase &Call) {
  const AllocFnKind Kind = Call.getFnAttr(Attribute::AllocKind).getAllocKind();
  auto Is = [&](AllocFnKind Part) {
    return (Kind & Part) != AllocFnKind::Unknown;
  };
  const bool HasPointer =
      Call.getArgOperandWithAttribute(Attribute::AllocatedPointer);
  if (Is(AllocFnKind::Free))
    return HasPointer ? CallKind::Free : CallKind::Unmodelled;
  if (!Call.hasFnAttr(Attribute::AllocSize) || !Call.getType()->isPointerTy())
    return CallKind::Unmodelled;
  if (Is(AllocFnKind::Realloc))
    return HasPointer && !Is(AllocFnKind::Zeroed) ? CallKind::Realloc
                                                  : CallKind::Unmodelled;
  return Is(AllocFnKind::Zeroed)          ? CallKind::Calloc
         : Is(AllocFnKind::Uninitialized) ? CallKind::Malloc
                                          : CallKind::Unmodelled;
}

AllocatorArguments::AllocatorArguments(const CallBase &Call,
                                       const Function &Callee, CallKind Kind) {
  if (!classifyLibrary(Callee)) {
    for (const unsigned I : seq(Call.arg_size())) {
      if (Call.paramHasAttr(I, Attribute::AllocatedPointer))
        Pointer = I;
      if (Call.paramHasAttr(I, Attribute::AllocAlign))
        Alignment = I;
    }
    if (Kind != CallKind::Free)
      std::tie(Size, Count) =
          Call.getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
    return;
  }
  Size = Kind != CallKind::Malloc;
  if (Kind == CallKind::Calloc)
    Count = 0;
  if (Kind == CallKind::AlignedAlloc)
    Alignment = 0;
  else if (Callee.getName().contains("align_val_t"))
    Alignment = 1;
}

void hideUnmodelledBuiltins(Module &M) {
  for (Function &F : M)
    if (F.isDeclaration() && classifyLibrary(F) == CallKind::Builtin)
      F.addFnAttr(Attribute::NoBuiltin);
}

CallKind classify(const CallBase &Call, const Function *Callee) {
  if (!Callee)
    return CallKind::Opaque;
  if (Callee->isIntrinsic())
    return CallKind::Intrinsic;
  if (Callee->getName().starts_with("ptrfuzz."))
    return CallKind::Marker;
  bool Fits = Call.getFunctionType() == Callee->getFunctionType();
  if (!Callee->isDeclaration() && !Callee->isInterposable())
    return Fits && !Callee->isVarArg() ? CallKind::Defined
                                       : CallKind::Unmodelled;
  if (Call.hasFnAttr(Attribute::ReturnsTwice))
    return CallKind::Unmodelled;
  if (std::optional<CallKind> Kind = classifyLibrary(*Callee);
      Kind && !isNoBuiltin(Call, *Callee))
    return Fits ? *Kind : CallKind::Unmodelled;
  if (Call.hasFnAttr(Attribute::AllocKind))
    return classifyAllocator(Call);
  return CallKind::Opaque;
}

CallRights::CallRights(const CallBase &Call)
    : Call(Call), Effects(Call.getMemoryEffects()) {
  // Such a call has no effect but its result.
  if (Call.hasFnAttr(Attribute::Speculatable))
    Effects &= MemoryEffects::readOnly();
}

ModRefInfo CallRights::onHiddenState() const {
  using enum IRMemLocation;
  return Effects.getModRef(InaccessibleMem) | Effects.getModRef(TargetMem0) |
         Effects.getModRef(TargetMem1);
}

ModRefInfo CallRights::onErrno() const {
  return Effects.getModRef(IRMemLocation::ErrnoMem);
}

bool CallRights::mayCallBack() const {
  return !Call.hasFnAttr(Attribute::NoCallback);
}

bool CallRights::ordered() const { return isModSet(onHiddenState()); }

bool CallRights::readsHiddenState() const { return isRefSet(onHiddenState()); }

bool CallRights::mayUnwind() const {
  return !Call.doesNotThrow() && isa<CallInst>(Call) &&
         !Call.hasFnAttr(Attribute::Speculatable) &&
         !Call.getFunction()->doesNotThrow();
}

bool CallRights::mayHalt() const {
  if (mayUnwind())
    return true;
  const Function &Caller = *Call.getFunction();
  if (Call.hasFnAttr(Attribute::WillReturn) ||
      Call.hasFnAttr(Attribute::Speculatable) || Caller.willReturn())
    return false;
  // Running for ever without a side effect is no progress. A caller's
  // `mustprogress` does not bind its callees.
  return ordered() || !Call.hasFnAttr(Attribute::MustProgress);
}

ModRefInfo CallRights::through(unsigned Argument) const {
  if (!Call.getArgOperand(Argument)->getType()->isPointerTy())
    return ModRefInfo::NoModRef;
  if (Call.isByValArgument(Argument))
    return ModRefInfo::Ref;
  ModRefInfo Allowed = Effects.getModRef(IRMemLocation::ArgMem);
  if (Call.onlyReadsMemory(Argument))
    Allowed &= ModRefInfo::Ref;
  if (Call.onlyWritesMemory(Argument))
    Allowed &= ModRefInfo::Mod;
  return Allowed;
}

ModRefInfo CallRights::elsewhere() const {
  return Effects.getModRef(IRMemLocation::Other);
}

bool CallRights::keeps(unsigned Argument) const {
  return ordered() && Call.getArgOperand(Argument)->getType()->isPointerTy() &&
         capturesFullProvenance(
             Call.getCaptureInfo(Argument).getOtherComponents());
}

bool CallRights::narrowed() const { return bool(Call.getAAMetadata()); }

CommonRights::CommonRights(const CallBase &Call) {
  const CallRights Rights(Call);
  MayHalt = Rights.mayHalt();
  ReadsHiddenState = Rights.readsHiddenState();
  Narrowed = Rights.narrowed();
  Elsewhere = Rights.elsewhere();
  OnErrno = Rights.onErrno();
  Allocates = Call.hasRetAttr(Attribute::NoAlias);
  for (auto [I, Operand] : enumerate(Call.args()))
    Parameters.push_back(
        {Rights.through(I),
         !Operand->getType()->isPointerTy() || !Call.doesNotCapture(I)});
}

void CommonRights::intersect(const CommonRights &Other) {
  MayHalt &= Other.MayHalt;
  ReadsHiddenState &= Other.ReadsHiddenState;
  Narrowed |= Other.Narrowed;
  Elsewhere &= Other.Elsewhere;
  OnErrno &= Other.OnErrno;
  Allocates |= Other.Allocates;
  for (auto [Own, Theirs] : zip(Parameters, Other.Parameters)) {
    Own.Through &= Theirs.Through;
    Own.SeesValue &= Theirs.SeesValue;
  }
}

std::string calleeKey(const Function *Callee) {
  return Callee ? globalKey(*Callee) : "(indirect)";
}

bool isInert(Intrinsic::ID ID) {
  switch (ID) {
  case Intrinsic::dbg_assign:
  case Intrinsic::dbg_declare:
  case Intrinsic::dbg_label:
  case Intrinsic::dbg_value:
  case Intrinsic::donothing:
  case Intrinsic::fake_use:
  case Intrinsic::prefetch:
  case Intrinsic::pseudoprobe:
  case Intrinsic::sideeffect:
  case Intrinsic::var_annotation:
    return true;
  default:
    return false;
  }
}

bool unwindingShowsMemory(const CallBase &Call, const Function &F) {
  return Call.getFunction() == &F && CallRights(Call).mayUnwind() &&
         !F.getAttributes().hasAttrSomewhere(Attribute::DeadOnUnwind) &&
         !F.getAttributes().hasAttrSomewhere(Attribute::DeadOnReturn);
}

} // namespace ptrfuzz
