// Calls that may do one thing, and promise not to do any other.

#include "gen/edge/Edge.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Hidden state keeps a call without a result alive.
static MemoryEffects hidden() { return MemoryEffects::inaccessibleMemOnly(); }

static Attribute capturesNone(Builder &B) {
  return Attribute::getWithCaptureInfo(B.getContext(), CaptureInfo::none());
}

/// Calls a new function that does no more than \p Effects. \p Ptr may be null.
static CallInst *harmlessCall(Builder &B, StringRef Name, MemoryEffects Effects,
                              Value *Ptr = nullptr) {
  const bool HasResult =
      Effects.onlyReadsMemory() && !Effects.doesNotAccessMemory();
  const ArrayRef<Value *> Arguments(&Ptr, Ptr ? 1 : 0);
  Type *const Parameter = B.PtrTy;
  Function *F = Function::Create(
      FunctionType::get(HasResult ? B.getInt32Ty() : B.getVoidTy(),
                        ArrayRef(&Parameter, Arguments.size()), false),
      Function::ExternalLinkage, Name, B.module());
  for (const Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree,
        Attribute::NoSync})
    F->addFnAttr(Kind);
  if (Effects != MemoryEffects::unknown())
    F->setMemoryEffects(Effects);
  if (Ptr)
    F->addParamAttr(0, capturesNone(B));
  return B.CreateCall(F, Arguments, HasResult ? "v" : "");
}

static CallInst *callWithout(Builder &B, StringRef Name,
                             Attribute::AttrKind Promise) {
  CallInst *Call =
      harmlessCall(B, Name, B.Rng.oneIn(3) ? MemoryEffects::none() : hidden());
  Call->getCalledFunction()->removeFnAttr(Promise);
  return Call;
}

bool callThatMayNotReturn(Builder &B, const Site &) {
  onSomePath(B, [&] { callWithout(B, "may_stop", Attribute::WillReturn); });
  return true;
}

bool callThatMayUnwind(Builder &B, const Site &) {
  onSomePath(B, [&] { callWithout(B, "may_throw", Attribute::NoUnwind); });
  return true;
}

/// With no \p Ptr, it reaches all that has escaped.
static CallInst *callThatTouches(Builder &B, Value *Ptr, ModRefInfo How) {
  MemoryEffects Effects =
      Ptr ? MemoryEffects::argMemOnly(How) : MemoryEffects(How);
  if (B.Rng.oneIn(2))
    Effects |= hidden();
  return harmlessCall(B, isModSet(How) ? "poke" : "peek", Effects, Ptr);
}

bool callThatReads(Builder &B, const Site &S) {
  onSomePath(B, [&] {
    callThatTouches(B, B.Rng.oneIn(4) ? nullptr : S.Ptr, ModRefInfo::Ref);
  });
  return true;
}

bool callThatWrites(Builder &B, const Site &S) {
  const ModRefInfo How = B.Rng.pick({ModRefInfo::Mod, ModRefInfo::ModRef});
  onSomePath(
      B, [&] { callThatTouches(B, B.Rng.oneIn(4) ? nullptr : S.Ptr, How); });
  return true;
}

bool callThatCaptures(Builder &B, const Site &S) {
  onSomePath(B, [&] {
    harmlessCall(B, "keep", hidden(), S.Ptr)
        ->getCalledFunction()
        ->removeParamAttr(0, Attribute::Captures);
  });
  moveLaterInTime(B);
  callThatTouches(B, nullptr,
                  B.Rng.pick({ModRefInfo::Ref, ModRefInfo::ModRef}));
  return true;
}

bool invokeWithLandingPad(Builder &B, const Site &S) {
  Function &F = B.function();
  if (F.hasPersonalityFn() || F.doesNotThrow())
    return false;
  F.setPersonalityFn(Function::Create(FunctionType::get(B.getInt32Ty(), true),
                                      Function::ExternalLinkage,
                                      "__gxx_personality_v0", B.module()));
  CallInst *Call = B.Rng.oneIn(2)
                       ? harmlessCall(B, "may_throw", hidden())
                       : callThatTouches(B, S.Ptr, ModRefInfo::ModRef);
  Call->getCalledFunction()->removeFnAttr(Attribute::NoUnwind);

  Instruction *Branch = B.split("normal");
  Instruction *Rest = B.cursor();
  BasicBlock *Pad = BasicBlock::Create(B.getContext(), "pad", &F);
  B.moveTo(Branch);
  B.CreateInvoke(Call->getCalledFunction(), Rest->getParent(), Pad,
                 SmallVector<Value *>(Call->args()));
  B.SetInsertPoint(Pad);
  LandingPadInst *Caught = B.CreateLandingPad(
      StructType::get(B.getPtrTy(), B.getInt32Ty()), 0, "caught");
  Caught->setCleanup(true);
  Type *Result = F.getReturnType();
  B.moveTo(B.CreateRet(Result->isVoidTy() ? nullptr
                                          : Constant::getNullValue(Result)));
  Call->eraseFromParent();
  Branch->eraseFromParent();
  B.edgesChanged();
  access(B, S.Ptr, B.Rng.oneIn(3));
  B.moveTo(Rest);
  return true;
}

bool promiseOfCall(Builder &B, const Site &) {
  auto *Call = cast_or_null<CallInst>(B.pickInstruction([](Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
           !Callee->hasFnAttribute(Attribute::AllocKind);
  }));
  if (!Call)
    return false;
  Function &Callee = *Call->getCalledFunction();
  const AttributeList Before = Callee.getAttributes();
  if (!B.Rng.oneIn(4))
    Callee.setDoesNotThrow();
  if (!B.Rng.oneIn(4))
    Callee.setWillReturn();
  if (B.Rng.oneIn(2))
    Callee.setOnlyAccessesInaccessibleMemOrArgMem();
  for (Argument &A : Callee.args())
    if (A.getType()->isPointerTy() && !A.hasReturnedAttr() && B.Rng.oneIn(2))
      A.addAttr(capturesNone(B));
  return Callee.getAttributes() != Before;
}

} // namespace ptrfuzz::gen
