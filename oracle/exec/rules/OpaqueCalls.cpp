// Calls to functions that the module only declares.
//
// The witness may list what a call does. Where it does not, the call returns
// noise. One that is not ordered may be moved, repeated or dropped by a pass,
// so it behaves as one fixed function would: of its arguments, of the first
// byte behind each pointer that it may read, and, if it may read anywhere, of
// the objects that it can reach without being handed a pointer.

#include "oracle/exec/Machine.h"
#include "support/Random.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// The size of a new object, if no `allocsize` tells it.
static constexpr uint64_t UnknownAllocation = 4096;

bool isSameCall(const Witness::Call &A, const Witness::Call &B) {
  return A.Callee == B.Callee && A.Ordinal == B.Ordinal &&
         equal(A.Arguments, B.Arguments, [](const auto &X, const auto &Y) {
           return APInt::isSameValue(X.Bits, Y.Bits);
         });
}

void Machine::digest(uint64_t Address, const Byte &New) {
  // While objects grow, an input's bytes are in none of them yet.
  ObjectId Id = Mem.objectAt(Address, 1);
  if (Id != NoObject && (Mem[Id].Local || !Mem[Id].Escaped))
    return;
  const uint64_t Change =
      mix(Address, New.Bits) - mix(Address, Mem.get(Id, Address).Bits);
  Digest += Change;
  Mem[Id].Digest += Change;
  if (New.Marks || Mem.isMovable(New.Object) || New.Width % 8 != 0)
    Undigested.insert(Address);
  else
    Undigested.erase(Address);
}

void Machine::undigest(const Object &Freed) {
  Digest -= Freed.Digest;
  Undigested.erase(Undigested.lower_bound(Freed.Base),
                   Undigested.lower_bound(Freed.Base + Freed.Size));
}

void Machine::escape(ObjectId Id, Tag Basis) {
  if (Mem.isLocal(Id))
    Mem[Id].Escaped = true;
  Promises.escape(Basis);
}

bool Machine::keepsArgument(unsigned Index) const {
  return CallRights(cast<CallBase>(*where())).keeps(Index) &&
         !Arguments[Index][0].Marks &&
         Promises.mayCapture(Arguments[Index][0].Basis);
}

bool Machine::keeps(ObjectId Id) const {
  return any_of(seq<unsigned>(Arguments.size()), [&](unsigned I) {
    return keepsArgument(I) && Arguments[I][0].Object == Id;
  });
}

// A pointer that a call may find in memory escapes ahead of it. An argument
// escapes only afterwards: the call itself is bound by its attributes.
void Machine::publishStored(const CallBase &Call) {
  CallRights Rights(Call);
  if (!isRefSet(Rights.elsewhere()) || Rights.narrowed())
    return;
  auto Readable = [&](ObjectId Holder, Tag Writer) {
    return (Mem[Holder].Escaped && !Promises.isPrivate(Writer)) ||
           any_of(seq(Call.arg_size()), [&](unsigned I) {
             return keepsArgument(I) && isRefSet(Rights.through(I)) &&
                    Arguments[I][0].Object == Holder &&
                    Arguments[I][0].Basis == Writer;
           });
  };
  while (PrivatePointers.remove_if([&](uint64_t Address) {
    ObjectId Holder = Mem.objectAt(Address, 1);
    Byte B = Mem.get(Holder, Address);
    if (!Mem[Holder].Alive)
      return true;
    if (B.Marks || !Readable(Holder, B.Writer))
      return false;
    escape(B.Object, B.Basis);
    return true;
  }))
    ;
}

// On both sides of a pair, a callee does only what all the original's calls to
// it allow.
void Machine::grant(const CallBase &Call) {
  Granted = CommonRights(Call);
  const auto Common = P.Unordered.find({calleeKey(Callee), Call.arg_size()});
  if (Options.Part == Role::Alone || Common == P.Unordered.end())
    return;
  if (CallRights(Call).ordered()) {
    if (Options.Part == Role::After)
      stop(Status::Doubtful, "it may have lost an attribute");
    return;
  }
  const bool MayHalt = Granted.MayHalt;
  Granted = Common->second;
  Granted.MayHalt &= MayHalt;
}

// The calls that led here have made promises for this one too.
void Machine::checkEnclosingCalls(const CallBase &Call) {
  if (Options.Part == Role::After)
    return;
  const CallRights Rights(Call);
  for (const Frame &F : ArrayRef(Frames).drop_front()) {
    const CallRights Outer(cast<CallBase>(*F.Caller->Inst));
    bool Exceeds =
        (Rights.ordered() && (!Outer.ordered() || Outer.narrowed())) ||
        (Rights.readsHiddenState() && !Outer.readsHiddenState()) ||
        isModOrRefSet(Rights.elsewhere() & ~Outer.elsewhere());
    for (auto [I, Operand] : enumerate(Arguments))
      Exceeds |= isRefSet(Rights.through(I)) &&
                 Operand[0].Object != AnyObject &&
                 Operand[0].Object != NoObject &&
                 !permitted({&Call, Operand[0].address(), 1, Operand[0].Object,
                             Operand[0].Basis, /*Write=*/false});
    if (Exceeds)
      return stop(Status::Doubtful, "it may do more than its caller may");
  }
}

void Machine::opaque(const CallBase &Call) {
  grant(Call);
  checkEnclosingCalls(Call);
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    if (Call.getArgOperand(I)->getType()->isPointerTy() &&
        !Call.isByValArgument(I))
      loosenInitialized(Call.getParamAttr(I, Attribute::Initializes),
                        Arguments[I][0]);
  if (!running())
    return;
  State = Status::AtCall;
  if (!CallRights(Call).ordered())
    return finishCall(effect());
  publishStored(Call);
  checkTailCall(Call);
}

Witness::Call Machine::identify(const CallBase &Call, uint64_t &Key,
                                uint8_t &Marks) {
  CallRights Rights(Call);
  Witness::Call Id{.Callee = calleeKey(Callee)};
  Key = xxh3_64bits(Id.Callee);
  if (Rights.ordered())
    Id.Ordinal = OrderedCalls;
  if (Rights.ordered() || (Granted.ReadsHiddenState && !Granted.Narrowed))
    Key = mix(Key, OrderedCalls);
  if (Rights.ordered())
    return Id;

  if (P.CallsSeeMemory && isRefSet(Granted.Elsewhere)) {
    Key = mix(Key, Digest);
    if (!Undigested.empty())
      Marks |= LooseMark;
  }
  for (auto [I, Operand] : enumerate(Arguments)) {
    for (const Scalar &S : Operand) {
      // A pass may move the object, or hand the call a copy of it.
      Witness::Datum D{S.poison() || Mem.isLocal(S.Object)
                           ? APInt(S.Bits.getBitWidth(), 0)
                           : S.Bits};
      // Any constant may come to stand in for an equal one.
      if (!S.poison() && Mem.isConstant(S.Object))
        D.Bits = S.Bits - Mem[S.Object].Base;
      if (Granted.Parameters[I].SeesValue) {
        Key = mix(Key, D.Bits.getLimitedValue());
        Id.Arguments.push_back(D);
        if (Mem.isLocal(S.Object))
          Marks |= ChosenMark;
      }
      if (S.Marks)
        Marks |= LooseMark;
    }
    if (!isRefSet(Granted.Parameters[I].Through) || Granted.Narrowed ||
        Operand[0].Marks)
      continue;
    const Scalar &Pointer = Operand[0];
    ObjectId Target = resolve(Pointer, 1);
    if (Target == NoObject) {
      Marks |= ChosenMark;
      continue;
    }
    settle(Target, Pointer.address(), 1, nullptr);
    Byte B = Mem.get(Target, Pointer.address());
    Key = mix(Key, B.Bits);
    if (B.Marks || Mem.isMovable(B.Object) || Mem[Target].Dormant)
      Marks |= LooseMark;
    record({&Call, Pointer.address(), 1, Target, Pointer.Basis, false, Steps});
  }
  return Id;
}

void Machine::addWrite(uint64_t Address, const Byte &B, CallEffect &Effect) {
  ObjectId Id = Mem.objectAt(Address, 1);
  // While objects grow, only a later run can tell where the byte belongs.
  if (Id == NoObject && Options.Growing && isModSet(Granted.Elsewhere))
    Mem.set(Address, B);
  const Object &O = Mem[Id];
  if (!O.Alive || O.Dormant || O.ReadOnly)
    return;
  // A pass may make a pointer from an integer, and the call does with it what
  // it did before.
  auto Reaches = [&](const Scalar &Pointer) {
    if (Pointer.Object != AnyObject)
      return Pointer.Object == Id;
    const ObjectId Holder = resolve(Pointer, 1);
    return Holder == NoObject ? O.holds(Pointer.address(), 0) : Holder == Id;
  };
  for (auto [I, Operand] : enumerate(Arguments))
    if (isModSet(Granted.Parameters[I].Through) && !Operand[0].Marks &&
        Reaches(Operand[0]))
      return Effect.Writes.push_back({Id, Address, B, I});
  if ((O.Escaped && isModSet(Granted.Elsewhere)) ||
      (O.HasErrno && isModSet(Granted.OnErrno)))
    Effect.Writes.push_back({Id, Address, B, std::nullopt});
}

CallEffect Machine::effect() {
  const auto &Call = cast<CallBase>(*where());
  CallRights Rights(Call);
  uint64_t Key = 0;
  uint8_t Marks = 0;
  Witness::Call Id = identify(Call, Key, Marks);
  if (Options.Watcher)
    Options.Watcher->onOpaqueCall(Call, Id);
  auto Listed = find_if(
      Input.Calls, [&](const Witness::Call &C) { return isSameCall(C, Id); });
  const Witness::Call &Plan = Listed == Input.Calls.end() ? Id : *Listed;

  CallEffect Effect;
  Effect.Returns = !Granted.MayHalt || (Plan.Returns && !Call.doesNotReturn());
  // What depends on a free choice cannot be made to happen on both sides. With
  // other bits, this could be any of the callee's listed calls.
  auto Acts = [&](const Witness::Call &C) {
    return C.Callee == Id.Callee &&
           ((!C.Returns && Granted.MayHalt) ||
            (!C.Writes.empty() && !Call.onlyReadsMemory()));
  };
  if (Marks && (!Effect.Returns || any_of(Input.Calls, Acts)))
    stop(Status::Doubtful, "an argument is undefined or freely chosen");

  for (const Witness::Cell &C : Plan.Writes) {
    unsigned Bytes = C.Content.Bits.getBitWidth() / 8;
    for (unsigned I = 0; I < Bytes; ++I)
      addWrite(C.Address + I,
               {.Bits = uint8_t(C.Content.Bits.extractBitsAsZExtValue(
                    8, 8 * (DL.isBigEndian() ? Bytes - 1 - I : I))),
                .Marks = C.Content.Poison ? uint8_t(Poison) : uint8_t(0),
                .Position = uint8_t(I),
                .Width = uint16_t(C.Content.Object == NoObject ? 0 : Bytes * 8),
                .Object = C.Content.Object},
               Effect);
  }
  // The two sides of a pair put their locals at different addresses, and only
  // an ordered call's writes are carried over from one to the other.
  if (!Rights.ordered() && Options.Part != Role::Alone)
    erase_if(Effect.Writes,
             [&](const ForeignWrite &W) { return Mem[W.Object].Local; });
  if (!Rights.ordered() && Listed == Input.Calls.end() && Input.Seed % 2)
    for (auto [I, Operand] : enumerate(Arguments))
      if (isModSet(Granted.Parameters[I].Through) && !Granted.Narrowed &&
          require(Operand[0], "a pointer that is written through") &&
          resolve(Operand[0], 1) != NoObject)
        addWrite(Operand[0].address(),
                 {.Bits = uint8_t(mix(Input.Seed, Key)), .Marks = Marks},
                 Effect);

  offerLocals(Id);
  bool Invented = false;
  for (auto [I, Leaf] : enumerate(leafTypes(Call.getType()))) {
    unsigned Width = widthOf(Leaf, DL);
    Scalar S{Leaf->isPointerTy() ? APInt(Width, 0) : noise(Width, mix(Key, I))};
    if (I < Plan.Result.size() && Plan.Result[I].Bits.getBitWidth() == Width) {
      S = Scalar::of(Plan.Result[I]);
    } else if (Leaf->isPointerTy() && Options.Growing && !Granted.Allocates) {
      S = newPointer(Leaf);
      Invented = true;
    } else if (Options.Lazy && Width <= 64 && !Leaf->isPointerTy() &&
               Options.Growing->choosesMore()) {
      S.Bits = Options.Growing->choose({NoObject, mix(Key, I)}, Call, Width);
      Invented = true;
    }
    S.Marks |= Marks;
    Effect.Result.push_back(S);
  }
  if (Granted.Allocates)
    Effect.Allocated = allocatedSize(Call).value_or(UnknownAllocation);
  if (Invented) {
    Id = Plan;
    Id.Result =
        to_vector<1>(map_range(Effect.Result, std::mem_fn(&Scalar::datum)));
    Options.Growing->addCall(Id);
  }
  return Effect;
}

std::optional<uint64_t> Machine::allocatedSize(const CallBase &Call) const {
  const Attribute Alloc = Call.getFnAttr(Attribute::AllocSize);
  if (!Alloc.isValid())
    return std::nullopt;
  auto [Bytes, Count] = Alloc.getAllocSizeArgs();
  return SaturatingMultiply(Arguments[Bytes][0].Bits.getLimitedValue(),
                            Count ? Arguments[*Count][0].Bits.getLimitedValue()
                                  : 1);
}

/// The `allocalign` argument. It is 1 if that is no alignment.
std::optional<uint64_t>
Machine::requestedAlignment(const CallBase &Call) const {
  for (auto [I, Operand] : enumerate(Arguments))
    if (Call.paramHasAttr(I, Attribute::AllocAlign)) {
      const uint64_t Bytes = Operand[0].Bits.getLimitedValue();
      return isPowerOf2_64(Bytes) && Bytes <= Value::MaximumAlignment ? Bytes
                                                                      : 1;
    }
  return std::nullopt;
}

// The result is null, or has the size and the alignment that the arguments ask
// for.
void Machine::checkAllocation(const CallBase &Call) {
  const Scalar &Pointer = out()[0];
  if (Pointer.Bits.isZero() || Pointer.poison())
    return;
  if (const uint64_t Size = allocatedSize(Call).value_or(0);
      Size && resolve(Pointer, Size) == NoObject)
    undefined("its result has less than its `allocsize`");
  if (!isAligned(Align(requestedAlignment(Call).value_or(1)),
                 Pointer.address()))
    undefined("its result lacks its `allocalign`");
}

void Machine::finishCall(const CallEffect &Effect) {
  if (State != Status::AtCall)
    return;
  State = Status::Running;
  const auto &Call = cast<CallBase>(*where());
  OrderedCalls += CallRights(Call).ordered();
  for (const ForeignWrite &W : Effect.Writes) {
    Byte B = W.Content;
    B.Written = true;
    B.Writer = W.Argument ? Arguments[*W.Argument][0].Basis
                          : Promises.escapedTagAt(W.Address);
    if (!Mem[W.Object].Alive)
      return undefined("it is handed memory that is not there");
    if (const CallRights Rights(Call);
        !isModSet(W.Argument ? Rights.through(*W.Argument) | Rights.elsewhere()
                             : Rights.elsewhere() | Rights.onErrno()) ||
        (W.Argument && Call.onlyReadsMemory(*W.Argument)))
      return undefined("its callee writes what its attributes do not allow");
    record({&Call, W.Address, 1, W.Object, B.Writer, true, Steps});
    put(W.Address, B);
  }
  for (auto [I, Operand] : enumerate(Arguments))
    if (keepsArgument(I))
      escape(Operand[0].Object, Operand[0].Basis);
  if (!Effect.Returns) {
    // The functions further out have promises of their own to keep.
    for (const Frame &F : ArrayRef(Frames).drop_front())
      if (!CallRights(cast<CallBase>(*F.Caller->Inst)).mayHalt())
        undefined("it does not return");
    return stop(Status::Halted, "");
  }

  llvm::copy(Effect.Result, out().begin());
  for (auto [I, Operand] : enumerate(Arguments))
    if (Call.paramHasAttr(I, Attribute::Returned) &&
        Operand.size() == out().size())
      llvm::copy(Operand, out().begin());
  applyFastMath(Call);
  // Whether the callee allocates does not depend on what one call says of it.
  if ((Effect.Allocated || Call.hasRetAttr(Attribute::NoAlias)) &&
      !Call.getReturnedArgOperand()) {
    const Align Alignment =
        std::max({Align(16), Call.getRetAlign().valueOrOne(),
                  Align(requestedAlignment(Call).value_or(1))});
    out()[0] = allocate({.Size = Effect.Allocated.value_or(UnknownAllocation),
                         .What = Object::Kind::Heap,
                         .Initially = Object::Fill::Zeros},
                        Alignment, Call.getType());
  }
  if (Options.Part != Role::After && Call.getType()->isPointerTy())
    checkAllocation(Call);
  if (locatesErrno(Call) && Call.getType()->isPointerTy() &&
      out()[0].Object != AnyObject)
    Mem[out()[0].Object].HasErrno = true;
  endCall();
}

} // namespace ptrfuzz::exec
