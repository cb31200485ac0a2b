// Calls and returns, and the attributes on what passes through them.

#include "ir/Names.h"
#include "oracle/exec/Machine.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/ConstantRangeList.h"

using namespace llvm;

namespace ptrfuzz::exec {

static constexpr size_t MaxDepth = 1000;

void Machine::annotate(const Annotations &Notes, Type *T, MutableRow Values) {
  if (Notes.empty())
    return;
  bool Restricts = Notes.NonNull || Notes.Alignment > 1 ||
                   !Notes.Ranges.empty() || Notes.NoFPClass != fcNone;
  for (Scalar &S : Values) {
    bool Broken =
        (Notes.NonNull && addressBits(S, T).isZero()) ||
        (!S.Bits.isZero() && S.Bits.countr_zero() < Log2(Notes.Alignment));
    for (const auto &Ranges : Notes.Ranges)
      Broken |= none_of(
          Ranges, [&](const ConstantRange &R) { return R.contains(S.Bits); });
    if (Notes.NoFPClass != fcNone && T->isFPOrFPVectorTy())
      Broken |=
          (APFloat(T->getScalarType()->getFltSemantics(), S.Bits).classify() &
           Notes.NoFPClass) != fcNone;
    if (mayBeMisplaced(S, Notes.Alignment))
      S.Marks |= Loose;
    if (Restricts)
      mayPoison(S, Broken);

    if (Notes.NoUndef && (S.Marks & (Poison | Loose)))
      require(S, "a noundef value");
    uint64_t Bytes =
        std::max(Notes.Dereferenceable,
                 S.Bits.isZero() ? 0 : Notes.DereferenceableOrNull);
    if (Bytes && require(S, "a dereferenceable pointer") &&
        resolve(S, Bytes) == NoObject)
      undefined("a pointer is not dereferenceable for " + Twine(Bytes) +
                " bytes");
  }
}

// What the callee is going to initialize, nobody may count on beforehand.
void Machine::loosenInitialized(Attribute Initializes, const Scalar &Pointer) {
  if (Initializes.isValid())
    for (const ConstantRange &R : Initializes.getInitializes())
      loosen(Pointer, R.getLower().getZExtValue(),
             (R.getUpper() - R.getLower()).getZExtValue());
}

void Machine::bindPointer(const Parameter &Formal, Scalar &Pointer) {
  const Argument &A = *Formal.Source;
  if (Formal.HasEffects && A.hasByValAttr()) {
    uint64_t Size = DL.getTypeAllocSize(A.getParamByValType());
    ObjectId From =
        resolve(Pointer, DL.getTypeStoreSize(A.getParamByValType()));
    Scalar Copy = allocate(
        {.Size = Size, .What = Object::Kind::Stack},
        A.getParamAlign().value_or(DL.getABITypeAlign(A.getParamByValType())),
        A.getType());
    for (uint64_t I = 0; I < Size && charge(1); ++I)
      put(Copy.address() + I,
          copied(From, Pointer.address() + I, Copy.address() + I));
    Frames.back().Allocas.push_back(Copy.Object);
    Pointer = Copy;
  }
  if (Formal.HasEffects)
    loosenInitialized(A.getAttribute(Attribute::Initializes), Pointer);

  Frame &F = Frames.back();
  ModRefInfo Allowed = Formal.Allowed;
  bool NoAlias = Formal.NoAlias;
  bool Borrowed = Formal.Borrowed;
  // The call may promise more than its callee does.
  if (F.Caller && !A.hasByValAttr()) {
    const auto &Call = cast<CallBase>(*F.Caller->Inst);
    Allowed &= CallRights(Call).through(A.getArgNo());
    NoAlias |= Call.paramHasAttr(A.getArgNo(), Attribute::NoAlias);
    Borrowed |= Call.paramHasAttr(A.getArgNo(), Attribute::Captures);
    loosenInitialized(Call.getParamAttr(A.getArgNo(), Attribute::Initializes),
                      Pointer);
  }
  // The original is held to any `captures`, and an output only to what it says.
  if (Borrowed && Options.Part == Role::After)
    Borrowed = !capturesFullProvenance(
        (F.Caller ? cast<CallBase>(F.Caller->Inst)->getCaptureInfo(A.getArgNo())
                  : A.getAttributes().getCaptureInfo())
            .getOtherComponents());
  const bool Watched = !F.Caller && Options.TagsAll;
  if (!NoAlias && isModAndRefSet(Allowed) && isModAndRefSet(F.Elsewhere) &&
      !Borrowed && !Watched)
    return;
  Pointer.Basis = Promises.addTag({.Parameter = &A,
                                   .Parent = Pointer.Basis,
                                   .Since = Steps,
                                   .Allowed = Allowed,
                                   .NoAlias = NoAlias,
                                   .Borrowed = Borrowed,
                                   .Active = true});
  if (Pointer.Basis == NoTag)
    stop(Status::OutOfSteps, "the run passed 65,535 restricted parameters");
  else
    F.Tags.push_back(Pointer.Basis);
}

Tag Machine::tagOf(unsigned Parameter) const {
  for (const Tag T : Frames.front().Tags)
    if (Promises[T].Parameter->getArgNo() == Parameter)
      return T;
  return NoTag;
}

SmallVector<const CallBase *> Machine::callers() const {
  return map_to_vector(ArrayRef(Frames).drop_front(), [](const Frame &F) {
    return cast<CallBase>(F.Caller->Inst);
  });
}

// The dereferenceable bytes of a `writable` parameter are stored back on entry.
void Machine::touchWritable(const Argument &A, const Scalar &Pointer) {
  Annotations Notes = Annotations::of(A);
  uint64_t Size = std::max(Notes.Dereferenceable, Notes.DereferenceableOrNull);
  ObjectId Id = resolve(Pointer, Size);
  if (Size == 0 || Id == NoObject || !charge(1 + Size / 16))
    return;
  Mem[Id].Written = true;
  // Any instruction that makes no promise of its own can stand for the store.
  const Instruction *Store = A.getParent()->front().getTerminator();
  if (Mem[Id].ReadOnly)
    undefined("a writable parameter points to a constant");
  else if (P.MakesPromises &&
           !Promises
                .touch({Store, Pointer.address(), Size, Id, Pointer.Basis,
                        /*Write=*/true, Steps, Store})
                .empty())
    undefined("a writable parameter breaks a promise");
}

void Machine::enter(const Function &F, ArrayRef<OwnedRow> Actuals) {
  if (Frames.size() == MaxDepth)
    return stop(Status::OutOfSteps, "the run passed 1,000 nested calls");
  const Code &Body = P.codeOf(F);
  if (!Frames.empty() && F.doesNotRecurse() &&
      any_of(Frames, [&](const Frame &Outer) { return Outer.Body == &Body; }))
    return undefined("a norecurse function calls itself");
  Frames.push_back(
      {.Body = &Body,
       .Caller = Now,
       .Registers = std::vector<Scalar>(Body.Registers),
       .Address = {APInt()},
       .LastOuterObject = Mem.lastObject(),
       .Entered = Steps,
       .Elsewhere = Body.Effects.getModRef(IRMemLocation::Other),
       .OnErrno = Body.Effects.getModRef(IRMemLocation::ErrnoMem)});
  if (Now && Options.Watcher)
    Options.Watcher->onEnter(cast<CallBase>(*where()));
  if (Now)
    Frames.back().Elsewhere &= CallRights(cast<CallBase>(*where())).elsewhere();
  Registers = Frames.back().Registers.data();
  Next = Body.Ops.data();
  for (auto [Formal, Actual] : zip(Body.Parameters, Actuals)) {
    const MutableRow Value(Registers + Formal.At.Offset, Formal.At.Count);
    llvm::copy(Actual, Value.begin());
    annotate(Formal.Notes, Formal.Source->getType(), Value);
    if (running() && Formal.Source->getType()->isPointerTy())
      bindPointer(Formal, Value[0]);
  }
  for (const Parameter &Formal : Body.Parameters)
    if (const Argument &A = *Formal.Source;
        Formal.HasEffects && A.hasAttribute(Attribute::Writable) &&
        A.getType()->isPointerTy() && Options.Part != Role::After && running())
      touchWritable(A, *at(Formal.At));
}

// What a call says of its result binds the callee that the module defines.
void Machine::checkReturned(const Frame &F, Row Returned) {
  const auto &Call = cast<CallBase>(*F.Caller->Inst);
  for (const Scalar &S : Returned) {
    for (Tag T : F.Tags)
      if (Promises[T].Borrowed && Promises.isBasedOn(S.Basis, T) &&
          !capturesFullProvenance(
              Call.getCaptureInfo(Promises[T].Parameter->getArgNo())
                  .getRetComponents()))
        stop(Status::Doubtful, "it returns a pointer that may not be captured");
    if (Call.hasRetAttr(Attribute::NoAlias) && !S.Bits.isZero() &&
        (!Mem.isLocal(S.Object) || S.Object <= F.LastOuterObject))
      stop(Status::Doubtful, "its noalias result is no new object");
  }
}

void Machine::leave(OwnedRow Returned) {
  Frame &F = Frames.back();
  const Function &Source = *F.Body->Source;
  if (Source.doesNotReturn())
    return undefined("a noreturn function returns");
  annotate(F.Body->ResultNotes, Source.getReturnType(), Returned);
  for (const Parameter &Formal : F.Body->Parameters) {
    if (!Formal.HasEffects && !F.Caller)
      continue;
    const Argument &A = *Formal.Source;
    const Slot At = Formal.At;
    const bool Promised =
        F.Caller ? cast<CallBase>(F.Caller->Inst)
                       ->paramHasAttr(A.getArgNo(), Attribute::Returned)
                 : false;
    if ((Promised || A.hasReturnedAttr()) && !Returned[0].poison() &&
        !APInt::isSameValue(in(At)[0].Bits, Returned[0].Bits))
      undefined("it does not return its `returned` parameter");
    if (Options.Part != Role::After &&
        A.hasAttribute(Attribute::DeadOnReturn) &&
        in(At)[0].Object != AnyObject) {
      const Scalar &Pointer = in(At)[0];
      const Object &O = Mem[Pointer.Object];
      loosen(Pointer, O.Base - Pointer.address(), O.Size);
    }
  }
  if (F.Caller && Options.Part != Role::After && !Options.Guesses)
    checkReturned(F, Returned);
  if (!running())
    return;
  for (ObjectId Id : F.Allocas)
    Mem[Id].Alive = false;
  for (Tag T : F.Tags)
    Promises[T].Active = false;

  if (!F.Caller) {
    Result = std::move(Returned);
    State = Status::Returned;
    return;
  }
  Now = F.Caller;
  Next = Now + 1;
  Frames.pop_back();
  if (Options.Watcher)
    Options.Watcher->onLeave();
  Registers = Frames.back().Registers.data();
  llvm::copy(Returned, out().begin());
  endCall();
}

void Machine::endCall() {
  if (!running())
    return;
  const auto &Call = cast<CallBase>(*where());
  if (Call.doesNotReturn())
    return undefined("a noreturn call returns");
  if (!Now->Notes.empty())
    annotate(Now->Notes.back(), Call.getType(), out());
  if (Observer *Watcher = entryWatcher())
    Watcher->onValue(Call, out());
  // Nothing unwinds into a landing pad: a call that throws ends the run.
  if (isa<InvokeInst>(Call))
    take(Now->Edges[0]);
}

// `tail` promises that the callee leaves the caller's allocas alone. Where it
// could reach one, nothing here would make it.
void Machine::checkTailCall(const CallBase &Call) {
  if (Options.Part == Role::After || !Call.isTailCall() ||
      Call.isLifetimeStartOrEnd())
    return;
  CallRights Rights(Call);
  for (ObjectId Id : Frames.back().Allocas) {
    bool Reaches = Mem[Id].Escaped && isModOrRefSet(Rights.elsewhere());
    for (auto [I, Operand] : enumerate(Arguments))
      Reaches |= isModOrRefSet(Rights.through(I)) && !Call.isByValArgument(I) &&
                 Operand[0].Object == Id;
    if (Reaches)
      return stop(Status::Doubtful, "a tail call can reach an alloca");
  }
}

bool Machine::isUnderTailCall(const Access &A) const {
  for (const auto [Depth, F] : enumerate(Frames)) {
    const bool Innermost = Depth + 1 == Frames.size();
    const auto *Call = dyn_cast_or_null<CallInst>(
        Innermost ? A.Inst : Frames[Depth + 1].Caller->Inst);
    // The copy of a `byval` argument is made ahead of the call.
    if (Call && Call->isTailCall() && is_contained(F.Allocas, A.Object) &&
        !(Innermost && Call->hasByValArgument()))
      return true;
  }
  return false;
}

void Machine::call(const Op &O) {
  const auto &Call = cast<CallBase>(*O.Inst);
  if (O.Call == CallKind::Marker) {
    SmallVector<Row, 8> Operands;
    for (unsigned I = 0; I < Call.arg_size(); ++I)
      Operands.push_back(operand(I));
    if (Options.Watcher)
      Options.Watcher->onMarker(*this, Call, Operands);
    return;
  }

  Arguments.clear();
  for (unsigned I = 0; I < Call.arg_size(); ++I) {
    Arguments.emplace_back(operand(I));
    if (!O.Notes.empty())
      annotate(O.Notes[I], Call.getArgOperand(I)->getType(), Arguments[I]);
    if (Options.Part != Role::After && Call.isByValArgument(I) &&
        !isAligned(Call.getParamAlign(I).value_or(
                       DL.getABITypeAlign(Call.getParamByValType(I))),
                   Arguments[I][0].address()))
      undefined("a byval argument is not aligned");
  }

  CallKind Kind = O.Call;
  Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee) {
    const Scalar &Target = in(O.In.back())[0];
    if (!require(Target, "the callee"))
      return;
    if (Target.Bits.isZero())
      return undefined("it calls null");
    for (auto [G, Id] : GlobalObjects)
      if (isa<Function>(G) && Mem[Id].Base == Target.address() &&
          (Target.Object == Id || Target.Object == AnyObject))
        Callee = cast<Function>(G);
    if (!Callee && Target.Object != AnyObject &&
        Mem[Target.Object].What != Object::Kind::Input)
      return stop(Status::Doubtful, "it calls what is no function");
    Kind = classify(Call, Callee);
    // They bind the callee, but an opaque call's rights are read off the call.
    if (Kind == CallKind::Opaque && Callee &&
        !Callee->getAttributes().isEmpty())
      return stop(Status::Doubtful,
                  "it calls a declaration with attributes through a pointer");
  }
  if (Callee && Callee->getCallingConv() != Call.getCallingConv())
    undefined("the calling conventions differ");
  if (Callee && Options.Part != Role::After &&
      any_of(Callee->args(), [&](const Argument &A) {
        // A declaration may say less than the definition that it stands for.
        return Call.getAttributes().hasParamAttr(A.getArgNo(), Attribute::ByVal)
                   ? !A.hasByValAttr() && Kind == CallKind::Defined
                   : A.hasByValAttr();
      }))
    stop(Status::Doubtful, "the call and its callee disagree about byval");
  checkTailCall(Call);
  if (!running())
    return;
  if (Options.Watcher)
    Options.Watcher->onCall(*this, Call, Kind);
  switch (Kind) {
  case CallKind::Defined:
    for (unsigned I = 0; I < Call.arg_size(); ++I)
      if (Call.isByValArgument(I))
        access(Arguments[I][0], DL.getTypeStoreSize(Call.getParamByValType(I)),
               Align(1), /*Write=*/false);
    if (running())
      enter(*Callee, Arguments);
    return;
  case CallKind::Builtin:
    if (!Options.Guesses)
      return stop(Status::Doubtful,
                  NotModelled + "a call to " + nameOf(*Callee));
    [[fallthrough]];
  case CallKind::Opaque:
    return opaque(Call);
  case CallKind::Intrinsic:
    intrinsic(cast<IntrinsicInst>(Call));
    break;
  default:
    library(Call, Kind);
  }
  endCall();
}

} // namespace ptrfuzz::exec
