// Calls to functions that the module only declares.
//
// All that a call does is an arbitrary function of its event. An ordered call's
// event is its ordinal: the two sides must agree on everything that it can see,
// so nothing else need go into it. Any other call's event is a function of its
// callee, its arguments and the memory that it may read.

#include "ir/Names.h"
#include "oracle/smt/encode/Encoder.h"

using namespace llvm;

namespace ptrfuzz::smt {

Term Encoder::eventOf(const CallEvent &E) {
  CallRights Rights(*E.Inst);
  Term Ordinal = Now.get(T, State::Kind::Calls);
  if (Rights.ordered())
    return Ordinal;
  SmallVector<Term> Key;
  for (const Row &Argument : E.Arguments)
    for (const Scalar &S : Argument) {
      Key.push_back(S.allBits());
      if (S.From.exists())
        Key.push_back(S.From.Low);
    }
  if (Rights.readsHiddenState())
    Key.append({Ordinal, Now.get(T, State::Kind::Volatiles)});
  if (!E.Reads.empty())
    Key.push_back(H.version(Now.Memory, [&](const Place &At) {
      return W.reaches(E.Reads, At) && mayUse(W, F, E.Reads, At);
    }));
  // These lie above every ordinal.
  return T.apply("call " + calleeKey(E.Inst->getCalledFunction()), 32, Key,
                 (1U << 30) - 1) +
         (1U << 30);
}

Row Encoder::opaque(const CallBase &Call, ArrayRef<Row> In) {
  W.Approximate = true;
  CallRights Rights(Call);
  CallEvent E{.Inst = &Call, .Reached = Reached, .Arguments{In}, .Of = Part};
  SmallVector<Term> Poisons;
  State Kept = Now;
  for (auto [Index, Argument] : enumerate(In)) {
    if (Call.isByValArgument(Index))
      refuse("a byval argument");
    for (const Scalar &S : Argument) {
      Poisons.push_back(S.Poison);
      if (!Call.getArgOperand(Index)->getType()->isPointerTy())
        escape(S);
    }
    if (isRefSet(Rights.through(Index)))
      E.Reads.Through.push_back(Argument[0]);
    if (isModSet(Rights.through(Index)))
      E.Writes.Through.push_back(Argument[0]);
  }
  // This call is bound by the attributes of the pointers that it keeps.
  E.Reads.Escaped = Now.escapes();
  for (auto [Index, Argument] : enumerate(In))
    if (Call.getArgOperand(Index)->getType()->isPointerTy() &&
        !Call.doesNotCapture(Index))
      escape(Argument[0]);
  const Escapes Held = E.Writes.Held = Now.escapes();
  // Any object from outside might hold errno.
  E.Reads.Elsewhere = isRefSet(Rights.elsewhere() | Rights.onErrno());
  E.Writes.Elsewhere = isModSet(Rights.elsewhere() | Rights.onErrno());
  E.Reads.CallsBack = E.Writes.CallsBack = Rights.mayCallBack();
  // The callee may write to what it is given, whether that is alive or not.
  if (Options.Original)
    for (const Scalar &Pointer : E.Writes.Through)
      for (const auto &[Slot, Is] : Now.Slots)
        if (Slot.first == State::Kind::Dormant)
          undefinedIf(Is && eq(Pointer.From.Origin,
                               W.Sources[Slot.second].Pointer.From.Origin));
  // A tail call promises to leave the caller's allocas alone.
  if (Call.isTailCall())
    erase_if(E.Reads.Escaped, [&](const auto &Entry) {
      return W.Sources[Entry.first].What == Source::Kind::Alloca &&
             !W.Sources[Entry.first].OnHeap;
    });
  E.Writes.Escaped = E.Reads.Escaped;
  E.Writes.Writes = true;
  // A call that writes nothing can only give a pointer back, as such or as a
  // number.
  if (!Rights.ordered() && E.Writes.empty() &&
      (Call.getType()->isPointerTy() || Call.use_empty()))
    Now = std::move(Kept);
  E.Before = Now;
  E.Event = eventOf(E);

  for (auto [Index, Leaf] : enumerate(leafTypes(Call.getType()))) {
    std::string Name = "result" + std::to_string(Index);
    Term Poison = W.poisonInput(Name, E.Event);
    if (!Rights.ordered())
      for (auto [Position, Passed] : enumerate(Poisons))
        Poison = Poison ||
                 (Passed && T.apply("spreads" + Twine(Position), 1, E.Event));
    Provenance From;
    if (Leaf->isPointerTy())
      From = W.foreign(Name, E.Event, Leaf->getPointerAddressSpace(), Held);
    E.Result.push_back(W.scalar(Leaf, T.apply(Name, widthOf(Leaf, DL), E.Event),
                                Poison, From));
    if (From.exists() && !Options.Original && !Call.getReturnedArgOperand())
      Out.Facts.push_back(implies(Reached, W.isPlausible(E.Result.back())));
  }
  for (auto [Index, Argument] : enumerate(In))
    if (Call.paramHasAttr(Index, Attribute::Returned) &&
        Call.getArgOperand(Index)->getType() == Call.getType())
      E.Result = Argument;

  Now.Memory = H.call(Now.Memory, E.Event, E.Writes);
  if (Rights.ordered())
    increment(State::Kind::Calls, 0, T.truth(true));
  E.Halts = T.truth(false);
  if (Rights.mayHalt()) {
    E.Halts = T.truth(Call.doesNotReturn()) || T.apply("halts", 1, E.Event);
    leave(E.Halts, T.truth(false), T.truth(Rights.mayUnwind()), {});
    Reached = Reached && !E.Halts;
  }
  Row Result = E.Result;
  if (watcher())
    watcher()->onCall(E);
  if (!Background)
    Out.Calls.push_back(std::move(E));
  return Result;
}

Row Encoder::call(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  CallKind Kind = classify(Call, Callee);
  SmallVector<Row, 4> In;
  for (auto [Index, Operand] : enumerate(Call.args())) {
    In.push_back(valueOf(*Operand));
    annotate(Annotations::ofArgument(Call, Index), In.back());
  }
  if (Callee && Callee->getCallingConv() != Call.getCallingConv())
    undefinedIf(T.truth(true));

  Row Result;
  if (Kind == CallKind::Marker) {
    if (watcher())
      watcher()->onMarker(Call, Reached, In);
  } else if (Kind == CallKind::Intrinsic) {
    Result = intrinsic(cast<IntrinsicInst>(Call), In);
  } else if (Kind == CallKind::Memcmp || Kind == CallKind::Bcmp) {
    Result = compareBytes(Call, In, Kind == CallKind::Memcmp);
  } else if (W.Paired &&
             (Kind == CallKind::Malloc || Kind == CallKind::Calloc)) {
    Result = allocateHeap(Call, In, Kind);
  } else if (W.Paired && Kind == CallKind::Free) {
    release(In[AllocatorArguments(Call, *Callee, Kind).Pointer][0]);
  } else if (Kind == CallKind::Opaque && Call.getCalledFunction()) {
    Result = opaque(Call, In);
    if (const auto *Math = dyn_cast<FPMathOperator>(&Call))
      applyFastMath(*Math, Result);
  } else {
    refuse(Callee ? "a call to " + nameOf(*Callee) : "an indirect call");
  }
  if (Call.doesNotReturn())
    undefinedIf(T.truth(true));
  annotate(Annotations::ofResult(Call), Result);
  return Result;
}

} // namespace ptrfuzz::smt
