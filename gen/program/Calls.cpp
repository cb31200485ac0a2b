// The calls and returns of a whole program.
//
// A call goes to a function that is finished, so the call graph has no cycle,
// or it passes on less fuel than its caller got. Either way, each run ends.

#include "gen/program/Body.h"

using namespace llvm;

namespace ptrfuzz::gen {

static constexpr size_t MaxFunctions = 5;

/// Attributes that most runs keep. A program without such a run loses them.
void Body::promise(CallInst &Call, const Signature &Form) {
  Function *Callee = Call.getCalledFunction();
  auto Draw = [&](const Layout &Pointee) {
    const uint64_t Size = W.M.getDataLayout().getTypeAllocSize(Pointee.Ty);
    return Rng.pick({Attribute::get(Context, Attribute::NonNull),
                     Attribute::get(Context, Attribute::NoUndef),
                     Attribute::getWithAlignment(Context, Align(4)),
                     Attribute::getWithAlignment(Context, Align(16)),
                     Attribute::getWithDereferenceableBytes(Context, Size),
                     Attribute::getWithDereferenceableBytes(Context, Size)});
  };
  for (const auto [Index, P] : enumerate(Form.Parameters)) {
    if (!P.Pointee || P.How != Signature::Passing::Plain ||
        !W.wants(Trait::Attributes, 50))
      continue;
    const Attribute Fact = Rng.oneIn(6)
                               ? Attribute::get(Context, Attribute::NoAlias)
                               : Draw(*P.Pointee);
    if (Callee && Rng.oneIn(2))
      Callee->addParamAttr(Index, Fact);
    else
      Call.addParamAttr(Index, Fact);
  }
  if (Form.Results.size() == 1 && W.wants(Trait::Attributes, 50))
    Call.addRetAttr(Draw(*Form.Results[0]));
  else if (Call.getType()->isIntegerTy() && W.wants(Trait::Attributes, 40))
    Call.addRangeRetAttr({APInt(32, 0), APInt(32, Rng.pick({1, 4, 16}))});
}

CallInst *Body::emitCall(const Signature &Form, Value *Callee, bool Deeper) {
  SmallVector<Value *> Arguments;
  bool ShowsFrame = false;
  for (const Signature::Parameter &P : Form.Parameters) {
    if (Fuel && Arguments.empty()) {
      Arguments.push_back(Deeper ? CreateSub(Fuel, getInt32(1), "less") : Fuel);
    } else if (!P.Pointee) {
      Arguments.push_back(Rng.oneIn(2) ? getInt32(Rng.below(4)) : number());
    } else {
      const Pointer Given = pointerTo(P.Pointee);
      ShowsFrame |= Given.Local && P.How != Signature::Passing::ByValue;
      Arguments.push_back(Given.Itself);
    }
  }
  CallInst *Call = CreateCall(Form.type(Context), Callee, Arguments);
  Call->setAttributes(Form.attributes(Context));
  Call->setTailCall(!ShowsFrame && W.wants(Trait::TailCalls, 40));
  promise(*Call, Form);
  if (Call->getType()->isVoidTy())
    return Call;
  Call->setName("r");
  for (const auto [Index, L] : enumerate(Form.Results))
    keep(
        {Form.Results.size() == 1 ? Call : CreateExtractValue(Call, Index, "r"),
         L, ShowsFrame});
  return Call;
}

void Body::call() {
  auto Emit = [&](const Signature &Form, Value *Callee, bool Deeper) {
    CallInst *Call = emitCall(Form, Callee, Deeper);
    if (Call->getType()->isIntegerTy())
      count(Call);
    else if (!Form.Results.empty() && Rng.oneIn(2))
      touch(Scope.back());
  };
  auto Recurse = [&](const Signature &Form, function_ref<Value *()> Callee) {
    branch(CreateIsNotNull(Fuel, "more"), [&] { Emit(Form, Callee(), true); });
  };
  if (W.wants(Trait::FunctionPointers, W.has(Trait::Calls) ? 50 : 100)) {
    const Layout *Code =
        W.pickLayout([](const Layout &L) { return L.What == Layout::Code; });
    auto Target = [&] {
      return loadPointer(pointerTo(W.pointerTo(Code))).Itself;
    };
    return Fuel ? Recurse(W.Indirect, Target)
                : Emit(W.Indirect, Target(), false);
  }

  SmallVector<const Routine *> Old;
  for (const Routine &R : drop_begin(W.Routines))
    if (R.Finished || Fuel)
      Old.push_back(&R);
  const Routine *Callee = nullptr;
  if (!Old.empty() && (W.Routines.size() >= MaxFunctions || Rng.oneIn(2)))
    Callee = Rng.pick(Old);
  else
    Callee = &W.define(W.anySignature(), W.Routines.size() < MaxFunctions);
  if (Callee->Finished)
    Emit(Callee->Form, Callee->F, false);
  else
    Recurse(Callee->Form, [&] { return Callee->F; });
}

void Body::callOpaque() {
  struct Declared {
    StringLiteral Name;
    MemoryEffects Effects;
    bool TakesPointer;
  };
  const Declared Choices[] = {
      {"clobber", MemoryEffects::unknown(), false},
      {"escape", MemoryEffects::unknown(), true},
      {"read_any", MemoryEffects::readOnly(), false},
      {"read_arg", MemoryEffects::argMemOnly(ModRefInfo::Ref), true},
      {"update_hidden", MemoryEffects::inaccessibleMemOnly(), false}};
  const Declared &Chosen = Rng.pick(Choices);
  SmallVector<Value *, 1> Arguments;
  if (Chosen.TakesPointer)
    Arguments.push_back(pointerTo(W.Int).Itself);
  Function *F = W.M.getFunction(Chosen.Name);
  if (!F) {
    F = Function::Create(
        FunctionType::get(getInt32Ty(),
                          SmallVector<Type *, 1>(Arguments.size(), getPtrTy()),
                          false),
        GlobalValue::ExternalLinkage, Chosen.Name, W.M);
    if (Chosen.Effects != MemoryEffects::unknown())
      F->setMemoryEffects(Chosen.Effects);
    for (const auto Kind : {Attribute::NoUnwind, Attribute::WillReturn,
                            Attribute::NoCallback, Attribute::NoSync})
      if (Rng.oneIn(2))
        F->addFnAttr(Kind);
  }
  CallInst *Call = CreateCall(F, Arguments, "v");
  if (Chosen.TakesPointer)
    promise(*Call, {{{W.Int}}});
  count(Call);
}

void Body::finish() {
  const Signature &Form = Own.Form;
  // A call in tail position, which may be added to on the way back.
  if (!IsEntry && Fuel && MayCall && Nesting == 0 && Rng.oneIn(2)) {
    BasicBlock *Again = BasicBlock::Create(Context, "again", Own.F);
    BasicBlock *Last = BasicBlock::Create(Context, "last", Own.F);
    CreateCondBr(CreateIsNotNull(Fuel, "more"), Again, Last);
    SetInsertPoint(Again);
    const std::vector<Pointer> Outer = Scope;
    CallInst *Call = emitCall(Form, Own.F, /*Deeper=*/true);
    if (Call->isTailCall() && Call == &GetInsertBlock()->back() &&
        Form.attributes(Context).isEmpty() && Rng.oneIn(2))
      Call->setTailCallKind(CallInst::TCK_MustTail);
    if (Call->getType()->isIntegerTy() && !Call->isMustTailCall() &&
        Rng.oneIn(2))
      CreateRet(CreateAdd(Call, Sum, "sum"));
    else
      CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
    Scope = Outer;
    SetInsertPoint(Last);
  }

  if (Own.F->getReturnType()->isIntegerTy()) {
    CreateRet(Sum);
    return;
  }
  if (!isa<Constant>(Sum))
    CreateStore(Sum, pointerTo(W.Int, /*Lasting=*/true).Itself);
  for (const auto [A, P] : zip(Own.F->args(), Form.Parameters))
    if (P.How == Signature::Passing::Result)
      initialize({&A, P.Pointee});
  Value *Result = nullptr;
  if (Form.Results.size() == 2)
    Result = PoisonValue::get(Own.F->getReturnType());
  for (const auto [Index, L] : enumerate(Form.Results)) {
    Value *Each = pointerTo(L, /*Lasting=*/true).Itself;
    Result = Result ? CreateInsertValue(Result, Each, Index, "both") : Each;
  }
  CreateRet(Result);
}

} // namespace ptrfuzz::gen
